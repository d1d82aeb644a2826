// Compiled by `soups` inside apgsearch's folder. It calls none of apgsearch's network code.
// With a count, it prints the processor seconds for each of that many of apgsearch's own soups.
// Without, it reads soups (a count of cells, then each x and y) and prints their census.
#include <ctime>
#include <iostream>

#include "includes/base.h"

int main(int count, char **arguments) {
    apg::lifetree<uint32_t, BITPLANES> tree(400);
    apg::base_classifier<BITPLANES> classifier(&tree, RULESTRING);
    SoupSearcher searcher;
    if (count > 1) {
        int soups = std::stoi(arguments[1]);
        std::clock_t began = std::clock();
        for (int i = 0; i < soups; i++) searcher.censusSoup("k_", std::to_string(i), classifier);
        std::cout << "\n" << double(std::clock() - began) / CLOCKS_PER_SEC / soups << "\n";
        return 0;
    }
    for (int cells, x, y; std::cin >> cells;) {
        std::vector<apg::bitworld> soup(1);
        while (cells-- && std::cin >> x >> y) soup[0].setcell(x, y, 1);
        searcher.censusSoup("k_", "0", classifier, soup);
    }
    for (auto &[name, found] : searcher.census) std::cout << "\ncensus " << name << " " << found;
}
