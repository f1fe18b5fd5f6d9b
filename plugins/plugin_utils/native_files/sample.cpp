// Templates, exceptions, virtual calls, NEON, and headers that use #include_next.
#include <arm_neon.h>

#include <cmath>
#include <cstdlib>
#include <stdexcept>
#include <vector>

struct Shape {
    virtual ~Shape() {}
    virtual float area(const float *sides) const { return vaddvq_f32(vld1q_f32(sides)); }
};

int main(int argc, char **argv) {
    std::vector<float> sides;
    for (int i = 0; i < argc; i++) sides.push_back(std::sqrt(std::atof(argv[i])));
    try {
        return Shape().area(&sides.at(3));
    } catch (const std::out_of_range &error) {
        return error.what()[0];
    }
}
