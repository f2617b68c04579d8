library: pymongo
source: pymongo/synchronous/mongo_client.py
tested: "4.20.3"
calls:
  - names: [pymongo.MongoClient]
    compute: none
