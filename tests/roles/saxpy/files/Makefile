GENCODE =
CUDA = /usr/local/cuda
FACTOR = 1
CFLAGS = -O2 -DFACTOR=$(FACTOR)

saxpy: main.o on_cpu.o on_gpu.o
	g++ $^ -o $@ -L$(CUDA)/lib64 -lcudart

%.o: %.cu
	nvcc $(GENCODE) -c $< -o $@
