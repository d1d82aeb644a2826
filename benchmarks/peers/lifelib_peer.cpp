// Step a Life pattern with lifelib, and print the seconds of stepping and the population.
//
//     lifelib_peer ENGINE PATTERN GENERATIONS STRIDE

#include <chrono>
#include <cstdio>
#include <string>
#include <vector>

#include "pattern2.h"
#include "upattern.h"

#ifdef __AVX512F__
using Universe = apg::upattern<apg::VTile44, 28, 44>;
#else
using Universe = apg::upattern<apg::VTile28, 28, 28>;
#endif

constexpr uint64_t MEMORY_MIB = 2048;

template <typename Work> double timed(Work work) {
    auto began = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
}

void run_tiles(apg::pattern &start, uint64_t generations) {
    Universe universe;
    std::vector<apg::bitworld> planes{start.flatlayer(0)};
    universe.insertPattern(planes);
    double seconds = timed([&] { universe.advance(0, 0, generations); });
    std::printf("%.9f %d\n", seconds, universe.totalPopulation());
}

void run_hashlife(apg::pattern &pattern, uint64_t generations, uint64_t stride) {
    double seconds = timed([&] {
        for (uint64_t done = 0; done < generations; done += stride) {
            pattern = pattern.advance(std::min(stride, generations - done));
        }
    });
    std::printf("%.9f %u\n", seconds, pattern.popcount(POPULATION_MODULUS));
}

int main(int, char **arguments) {
    std::string engine = arguments[1];
    uint64_t generations = std::stoull(arguments[3]), stride = std::stoull(arguments[4]);
    apg::lifetree<uint32_t, 1> tree(MEMORY_MIB);
    apg::pattern start(&tree, std::string(arguments[2]));
    if (engine == "tiles") {
        run_tiles(start, generations);
    } else {
        run_hashlife(start, generations, stride);
    }
}
