# The structures in darknet.h change with GPU and CUDNN, so its users must define what the build did.
darknet.pc:
	printf '%s\n' > $@ \
		'Name: darknet' \
		'Description: Neural networks in C, with CUDA' \
		'Version: $(VERSION)' \
		'Cflags: $(filter -D% -I/%,$(COMMON)) -I$(PREFIX)/include' \
		'Libs: -L$(PREFIX)/lib -ldarknet'
