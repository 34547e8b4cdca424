#include "io/results/concatenation.hpp"

#include "io/stream/input_file.hpp"

namespace imputiq {

void concatenate_files(std::span<const std::string> prefixes, const std::string& suffix,
                       IndexKind index, Results& results) {
    OutputFile output(results.get_output_path(suffix), index);
    for (const std::string& prefix : prefixes) {
        InputFile part(prefix + suffix);
        std::string line;
        for (bool is_first = true; part.read_line(line); is_first = false) {
            if (&prefix == &prefixes.front() || !(is_first || line.starts_with('#')))
                output.write(line += '\n');
        }
    }
    output.close();
}

}  // namespace imputiq
