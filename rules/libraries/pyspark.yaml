library: pyspark
source: Spark's PythonRunner.scala
tested: not known
covers: [workers in local mode]
