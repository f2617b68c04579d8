library: imgaug
source: imgaug/augmenters, which call OpenCV, and imgaug/multicore.py
tested: "0.4.0"
loads: [openblas]
calls:
  - names: [imgaug.augmenters.Sequential, imgaug.augmenters.OneOf]
    params: [children]
    returns: imgaug.Chain
  - {names: [imgaug.augmenters.SomeOf], params: [n, children], returns: imgaug.Chain}
  - names: [imgaug.augmenters.Sometimes]
    params: [p, then_list]
    returns: imgaug.Chain
  - names: [imgaug.Chain.__call__, imgaug.Chain.augment*]
    compute: serial
    calls: [{arg: children}, {arg: then_list}]
  - names: [imgaug.Chain.to_deterministic]
    returns: {value: {arg: self}}
  - names: [imgaug.augmenters.Affine, imgaug.augmenters.Rotate, imgaug.augmenters.Resize, imgaug.augmenters.PerspectiveTransform, imgaug.augmenters.ElasticTransformation, imgaug.augmenters.GaussianBlur]
    returns: imgaug.Threaded
  - names: [imgaug.Threaded.__call__, imgaug.Threaded.augment*]
    compute: opencv
