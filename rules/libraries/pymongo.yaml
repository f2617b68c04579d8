library: pymongo
source: none needed, as these calls only wait for a server
tested: "4.20.3"
calls:
  - names: [pymongo.MongoClient]
    compute: none
