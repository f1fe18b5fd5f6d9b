# Caffe's classes change with its switches, so its users must define what the build did.
caffe.pc:
	printf '%s\n' > $@ \
		'Name: caffe' \
		'Description: The deep learning framework, with CUDA' \
		'Version: $(VERSION)' \
		'Cflags: $(filter -DUSE_% -I/%,$(COMMON_FLAGS)) -I$(PREFIX)/include' \
		'Libs: -L$(PREFIX)/lib -lcaffe -lglog -lprotobuf -lboost_system'
