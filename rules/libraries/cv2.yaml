library: cv2
distribution: opencv-python
source: modules/core/src/parallel.cpp
tested: "5.1.0"
verified: true
loads: [openblas]
calls:
  - names: [cv2.setNumThreads]
    params: [nthreads]
    set_threads: {runtimes: opencv, count: {arg: nthreads}, zero: serial}
  - names: [cv2.getNumThreads]
    returns: {threads_of: opencv}
  - names: [cv2.getNumberOfCPUs]
    returns: {value: {hardware: usable_cpus_floor}}
  # One stripe for each 65,536 pixels of the output, to the nearest whole stripe (resize.cpp).
  - names: [cv2.resize]
    params: [src, dsize]
    compute: {runtime: opencv, seconds: 0.0008, size: {arg: dsize}, grain: 65536}
    returns: numpy.ndarray
  - names: [cv2.cvtColor]
    params: [src]
    compute: {runtime: opencv, seconds: 0.0008, size: {arg: src}, grain: 65536}
    returns: numpy.ndarray
  # Threads start at 640 by 480 pixels, which is a share and a half.
  - names: [cv2.equalizeHist]
    params: [src]
    compute: {runtime: opencv, seconds: 0.0008, size: {arg: src}, grain: 204800}
    returns: numpy.ndarray
  # This and the filters below start the pool even at 32 by 32 pixels, and the warps at 224 by 224.
  - names: [cv2.pyrDown]
    compute: {runtime: opencv, seconds: 0.0008}
    returns: numpy.ndarray
  - names: [cv2.warp*, cv2.remap, cv2.undistort, cv2.GaussianBlur, cv2.Canny]
    compute: {runtime: opencv, seconds: 0.009}
    returns: numpy.ndarray
  - names:
      - cv2.bilateralFilter
      - cv2.fastNlMeansDenoising*
      - cv2.calcOpticalFlow*
      - cv2.kmeans
      - cv2.CascadeClassifier.detectMultiScale
      - cv2.HOGDescriptor.detectMultiScale
      - cv2.SIFT.detect*
      - cv2.dnn.Net.forward
    compute: opencv
    returns: numpy.ndarray
  - {names: [cv2.SIFT_create, cv2.SIFT.create], returns: cv2.SIFT}
  - names: [cv2.dnn.readNet*]
    returns: {type: cv2.dnn.Net, costly: in_hot_loop, remedy: &once "load it once, above the loop"}
  # OpenCV 5 no longer has this, or HOGDescriptor.
  - names: [cv2.CascadeClassifier]
    returns: {costly: in_hot_loop, remedy: *once}
  - {names: [cv2.imread, cv2.imdecode], reads_sample: true, compute: serial, returns: numpy.ndarray}
  - {names: [cv2.VideoCapture.read], reads_sample: true, compute: serial}
