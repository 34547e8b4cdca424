#pragma once

#include <nlohmann/json_fwd.hpp>

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "util/counts.hpp"

namespace imputiq {

using Json = nlohmann::ordered_json;

class FileLock;

/// The files and the summary of one run of a stage. Files are written in a hidden staging directory
/// and then renamed, the summary last, so that publication is all-or-nothing. Only files that the
/// same stage recorded under the prefix are replaced. One run of each stage may use a prefix at a
/// time; a lock serialises the publication of different stages.
class Results {
public:
    static constexpr int format_version = 1;

    /// `inputs` are the paths that no result may replace.
    Results(std::string stage, std::string prefix, std::vector<std::string> inputs = {});
    Results(const Results&) = delete;
    Results& operator=(const Results&) = delete;
    ~Results();

    [[nodiscard]] const std::string& prefix() const { return prefix_; }

    /// The staging path of the result PREFIX + `suffix`. Its index file is published too.
    std::string get_output_path(const std::string& suffix);

    /// Throws if PREFIX + `suffix` is an input, or a file that this stage did not write.
    /// get_output_path checks that too; call this first for results that are written last.
    void validate_destination(const std::string& suffix) const;

    /// The path of a scratch file, which is never published.
    std::string get_scratch_path(const std::string& name);

    /// One group of counts, such as "sites". They are written even if the run stops.
    Counts& counts(const std::string& group) { return counts_[group]; }

    /// The rest of PREFIX.summary.json.
    Json& summary() { return *summary_; }

    /// Prints `message` once, and records it in the summary's "warnings".
    void warn(const std::string& message);

    /// Reports progress. Inexpensive; shown on a terminal only.
    std::function<void(const std::string&)> progress = [](const std::string&) {};

    /// Replaces the results that this stage had under the prefix.
    void publish();

    /// Writes the partial counts, if there are any: as the summary, or as PREFIX.failed.json if an
    /// earlier result has a summary.
    void publish_failure(const std::string& message);

    /// Removes the unpublished files, and releases the prefix.
    void discard();

private:
    [[nodiscard]] std::filesystem::path get_hidden_path(const std::string& suffix) const;
    [[nodiscard]] FileLock lock_summary() const;
    void write_summary(const std::string& suffix, const std::string& status);

    std::string stage_;
    std::string prefix_;
    std::vector<std::string> inputs_;
    std::filesystem::path staging_directory_;
    std::unique_ptr<FileLock> run_lock_;
    std::set<std::string> recorded_suffixes_;  ///< What earlier runs of this stage published.
    std::map<std::string, Counts> counts_;
    std::unique_ptr<Json> summary_;
};

Json read_json(const std::string& path);

/// Runs `extract_members`, which accesses the JSON read from `path`. Throws InputError if a member
/// is missing or has another type.
void with_json_validation(const std::string& path, const std::function<void()>& extract_members);

/// The summary that `stage` (such as "imputiq-score") wrote under `prefix`, even if a later stage
/// used the same prefix; null if there is none.
Json read_summary(const std::string& prefix, const std::string& stage);

/// As text, with bytes that are not UTF-8 replaced.
std::string serialize_json(const Json& json, int indent = 2);

}  // namespace imputiq
