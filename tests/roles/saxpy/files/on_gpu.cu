#include <stdio.h>

__global__ void saxpy(float a, const float *x, float *y)
{
    y[threadIdx.x] += a * x[threadIdx.x];
}

extern "C" int on_gpu(int n, float a, const float *x, float *y)
{
    float *both;
    size_t size = n * sizeof(float);
    if (cudaMalloc(&both, 2 * size) == cudaSuccess) {
        cudaMemcpy(both, x, size, cudaMemcpyHostToDevice);
        cudaMemcpy(both + n, y, size, cudaMemcpyHostToDevice);
        saxpy<<<1, n>>>(a, both, both + n);
        cudaMemcpy(y, both + n, size, cudaMemcpyDeviceToHost);
        cudaFree(both);
    }
    cudaError_t status = cudaGetLastError();
    if (status != cudaSuccess)
        fprintf(stderr, "%s\n", cudaGetErrorString(status));
    return status != cudaSuccess;
}
