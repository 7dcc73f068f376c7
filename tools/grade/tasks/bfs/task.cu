// Chapter 15: the level of each of n vertices in a breadth-first search.
#include "task.h"

#include <climits>
#include <numeric>

void mine(const unsigned *srcPtrs, const unsigned *dst, unsigned *level, unsigned vertices,
          unsigned source);

using Graph = std::vector<std::vector<unsigned>>; // where the edges of each vertex go

// The search starts at name[0]. The names are shuffled, so that no level is a run of vertices.
static Graph make_graph(Task &task, const std::vector<unsigned> &name) {
    const std::string kind = pattern(task, {"random", "tree", "layers", "twins", "stuck"});
    const unsigned n = name.size(), width = size_of(task, "width");
    Graph graph(n);
    for (unsigned v = 0; v < n; ++v) {
        std::vector<unsigned> &edges = graph[name[v]];
        if (kind == "tree") { // a path if the width is 1, and a star if it is n
            if (v > 0) graph[name[(v - 1) / width]].push_back(name[v]);
            edges.push_back(name[v / 2]); // and an edge back, to a vertex that has been visited
        } else if (kind == "layers") {    // every vertex of a layer reaches all of the next
            const unsigned next = (v / width + 1) * width;
            for (unsigned w = next; w < std::min(next + width, n); ++w) edges.push_back(name[w]);
        } else if (kind == "twins") { // two vertices reach all the rest, so a repeat fills a queue
            for (unsigned w = 1; v < 3 && w < (v == 0 ? std::min(3U, n) : n); ++w)
                edges.push_back(name[w]);
        } else if (v > 0 || kind != "stuck") { // from a stuck source, no edge leaves
            edges.resize(v == 0 ? width : random_below(task, 2 * width + 1));
            for (unsigned &end : edges) end = random_below(task, n);
        }
    }
    return graph;
}

static std::vector<unsigned> cpu_levels(const Graph &graph, unsigned source) {
    std::vector<unsigned> level(graph.size(), UINT_MAX), queue = {source};
    level[source] = 0;
    for (size_t i = 0; i < queue.size(); ++i)
        for (const unsigned end : graph[queue[i]])
            if (level[end] == UINT_MAX) {
                level[end] = level[queue[i]] + 1;
                queue.push_back(end);
            }
    return level;
}

int main(int argc, char **argv) {
    Task task = start_task(argc, argv, "bfs", 0, {{"n", 300000}, {"width", 4}});
    const unsigned n = size_of(task, "n");
    std::vector<unsigned> name(n), srcPtrs = {0}, dst;
    std::iota(name.begin(), name.end(), 0);
    for (unsigned v = 1; v < n; ++v) std::swap(name[v], name[random_below(task, v + 1)]);
    // Half of the searches start at the last vertex, which chance would seldom pick.
    if (n % 2 == 0) std::swap(name[0], *std::max_element(name.begin(), name.end()));
    const Graph graph = make_graph(task, name);
    for (const std::vector<unsigned> &edges : graph) {
        dst.insert(dst.end(), edges.begin(), edges.end());
        srcPtrs.push_back(dst.size());
    }
    const Array<unsigned> expected = as_vector(cpu_levels(graph, name[0]));
    require_parallel();

    const unsigned *d_srcPtrs = on_device(made_input(task, "srcPtrs", srcPtrs));
    const unsigned *d_dst = on_device(made_input(task, "dst", dst));
    unsigned *d_level = device_output<unsigned>(n);
    return check(task, d_level, expected, [&] { mine(d_srcPtrs, d_dst, d_level, n, name[0]); });
}
