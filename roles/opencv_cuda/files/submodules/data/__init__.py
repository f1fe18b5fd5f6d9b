"""`cv2.data`, which programs that are written for the opencv-python wheels expect."""

haarcascades = "/opt/jetforge/opencv_cuda/share/opencv4/haarcascades/"
