library: SimpleITK
source: ITK's itkMultiThreaderBase.cxx
tested: "2.6.0"
calls:
  - names: [SimpleITK.ProcessObject.SetGlobalDefaultNumberOfThreads, SimpleITK.ProcessObject_SetGlobalDefaultNumberOfThreads, "SimpleITK.*.SetGlobalDefaultNumberOfThreads"]
    params: [n]
    set_threads: {runtimes: itk, count: {arg: n}}
  - names: ["SimpleITK.*ImageFilter", SimpleITK.ImageRegistrationMethod]
    returns: SimpleITK.Filter
  - names: [SimpleITK.Filter.SetNumberOfThreads, SimpleITK.Filter.SetNumberOfWorkUnits]
    params: [n]
    configures: true
  - names: [SimpleITK.Filter.Execute]
    compute: {runtime: itk, threads: {arg: n}}
  - names: [SimpleITK.N4BiasFieldCorrection, SimpleITK.Resample, "SimpleITK.*Gaussian", SimpleITK.Median, "SimpleITK.Curvature*"]
    compute: itk
  - {names: [SimpleITK.ReadImage], reads_sample: true}
