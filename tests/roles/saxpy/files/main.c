#include <stdio.h>
#include <string.h>

int on_cpu(int n, float a, const float *x, float *y);
int on_gpu(int n, float a, const float *x, float *y);

int main(int argc, char **argv)
{
    float x[] = {1, 2, 3}, y[] = {10, 20, 30};
    if ((argc > 1 && strcmp(argv[1], "gpu") == 0 ? on_gpu : on_cpu)(3, FACTOR, x, y))
        return 1;
    printf("%d %g %g %g\n", FACTOR, y[0], y[1], y[2]);
    return 0;
}
