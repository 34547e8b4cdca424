#include "io/results/results.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <fstream>
#include <system_error>

#include "io/results/messages.hpp"
#include "io/stream/file_lock.hpp"
#include "io/stream/output_file.hpp"
#include "util/error.hpp"

namespace imputiq {
namespace {

namespace fs = std::filesystem;

constexpr const char* summary_suffix = ".summary.json";
constexpr const char* failure_suffix = ".failed.json";

/// A discarded value unless the file is valid JSON whose reals are all within the range of int64.
Json parse_json_file(std::ifstream& file) {
    bool in_range = true;
    const auto check_range = [&](int, Json::parse_event_t, const Json& value) {
        in_range &= !value.is_number_float() || std::abs(value.get<double>()) < 1e18;
        return true;
    };
    Json json = Json::parse(file, check_range, false);
    return in_range ? json : Json(Json::value_t::discarded);
}

/// The summary at `path`; null if the file is absent or was not written by a stage.
Json read_stage_summary(const std::string& path) {
    std::error_code status_error;
    if (!fs::is_regular_file(path, status_error)) return {};
    std::ifstream file(path);
    Json summary = parse_json_file(file);
    const bool is_summary = summary.is_object() && summary["stage"].is_string() &&
                            summary["stage"].get<std::string>().starts_with("imputiq");
    return is_summary ? summary : Json();
}

/// The summaries of the stages that have files under `prefix`, by stage. A stage that was killed
/// while it published has the status "failed".
Json read_recorded_stages(const std::string& prefix) {
    Json latest_summary = read_stage_summary(prefix + summary_suffix);
    if (latest_summary.is_null() ||
        (latest_summary["status"] != "ok" && !latest_summary.contains("outputs"))) {
        return Json::object();
    }
    Json stages = latest_summary["earlier_stages"].is_object() ? latest_summary["earlier_stages"]
                                                               : Json::object();
    latest_summary.erase("earlier_stages");
    stages[latest_summary["stage"].get<std::string>()] = latest_summary;
    return stages;
}

std::set<std::string> get_recorded_suffixes(const Json& summary) {
    std::set<std::string> suffixes;
    for (const char* key : {"outputs", "retained_outputs"}) {
        if (!summary.contains(key)) continue;
        for (const Json& entry : summary[key]) {
            const std::string suffix = entry.is_string() ? entry.get<std::string>() : "";
            if (suffix.starts_with('.') && !suffix.contains('/')) suffixes.insert(suffix);
        }
    }
    return suffixes;
}

/// Also true for a dangling symbolic link.
bool has_directory_entry(const std::string& path) {
    std::error_code status_error;
    return fs::exists(fs::symlink_status(path, status_error));
}

InputError make_corrupt_json_error(const std::string& path, const std::string& cause) {
    return {path + ": the JSON does not match imputiq's format: " + cause,
            "Run the step that writes it again."};
}

bool is_input_file(const std::string& path, const std::vector<std::string>& inputs) {
    std::error_code status_error;
    return std::ranges::any_of(inputs, [&](const std::string& input) {
        return fs::equivalent(path, input, status_error);
    });
}

}  // namespace

Results::Results(std::string stage, std::string prefix, std::vector<std::string> inputs)
    : stage_(std::move(stage)),
      prefix_(std::move(prefix)),
      inputs_(std::move(inputs)),
      summary_(std::make_unique<Json>(Json{{"stage", stage_},
                                           {"format_version", format_version},
                                           {"status", "running"},
                                           {"warnings", Json::array()}})) {
    const fs::path prefix_path(prefix_);
    if (!prefix_path.has_filename()) {
        throw InputError("--out '" + prefix_ + "' is not the start of a file name",
                         "Give a prefix, such as results/study.");
    }
    // The name is fixed, so that a rerun removes the files of a killed run.
    staging_directory_ = get_hidden_path("." + stage_ + ".partial");
    try {
        if (prefix_path.has_parent_path()) fs::create_directories(prefix_path.parent_path());
        run_lock_ = std::make_unique<FileLock>(get_hidden_path("." + stage_ + ".lock"),
                                               std::chrono::seconds(0));
        fs::remove_all(staging_directory_);
        const FileLock lock = lock_summary();
        recorded_suffixes_ = get_recorded_suffixes(read_recorded_stages(prefix_)[stage_]);
        validate_destination(summary_suffix);
        fs::create_directories(staging_directory_ / "scratch");
    } catch (const std::system_error& error) {
        if (error.code() == std::errc::no_space_on_device) throw;
        throw InputError("--out '" + prefix_ + "' cannot be written: " + error.code().message(),
                         "Give a prefix in a directory that you can write to.");
    }
}

Results::~Results() { discard(); }

void Results::discard() {
    std::error_code removal_error;
    if (run_lock_) fs::remove_all(staging_directory_, removal_error);
    run_lock_.reset();
}

fs::path Results::get_hidden_path(const std::string& suffix) const {
    const fs::path prefix_path(prefix_);
    // Debian's beagle script splits its arguments at spaces, which stage names contain.
    std::string name = "." + prefix_path.filename().string() + suffix;
    std::replace(name.end() - std::ssize(suffix), name.end(), ' ', '-');
    return prefix_path.parent_path() / name;
}

FileLock Results::lock_summary() const {
    return {get_hidden_path(".lock"), std::chrono::seconds(60)};
}

void Results::validate_destination(const std::string& suffix) const {
    const std::string destination = prefix_ + suffix;
    if (is_input_file(destination, inputs_)) {
        throw InputError(destination + ": the result would replace this input",
                         "Give another --out.");
    }
    const bool is_summary = suffix == summary_suffix || suffix == failure_suffix;
    if (!has_directory_entry(destination) || recorded_suffixes_.contains(suffix) ||
        (is_summary && !read_stage_summary(destination).is_null())) {
        return;
    }
    throw InputError(destination +
                         ": the result would replace this file, which no earlier run of " + stage_ +
                         " recorded as its output",
                     "Give another --out, or remove the file.");
}

std::string Results::get_output_path(const std::string& suffix) {
    validate_destination(suffix);
    return staging_directory_ / ("result" + suffix);
}

std::string Results::get_scratch_path(const std::string& name) {
    return staging_directory_ / "scratch" / name;
}

void Results::warn(const std::string& message) {
    Json& warnings = summary()["warnings"];
    if (std::ranges::contains(warnings, Json(message))) return;
    print_message(stage_ + ": warning: " + message);
    warnings.push_back(message);
}

void Results::write_summary(const std::string& suffix, const std::string& status) {
    summary()["status"] = status;
    summary()["counts"] = counts_;
    write_file(get_output_path(suffix), serialize_json(summary()) + "\n");
}

void Results::publish() {
    std::vector<std::string> suffixes;
    fs::remove_all(staging_directory_ / "scratch");
    for (const auto& entry : fs::directory_iterator(staging_directory_)) {
        suffixes.push_back(entry.path().filename().string().substr(std::strlen("result")));
    }
    std::ranges::sort(suffixes);
    summary()["outputs"] = suffixes;

    const FileLock lock = lock_summary();
    for (const auto& suffix : suffixes) validate_destination(suffix);
    Json stages = read_recorded_stages(prefix_);
    stages.erase(stage_);
    if (!stages.empty()) summary()["earlier_stages"] = stages;
    std::vector<std::string> obsolete_suffixes;
    for (const auto& suffix : recorded_suffixes_) {
        if (is_input_file(prefix_ + suffix, inputs_)) {
            summary()["retained_outputs"].push_back(suffix);
        } else {
            obsolete_suffixes.push_back(suffix);
        }
    }
    write_summary(summary_suffix, "ok");

    // This journal replaces the summary while files are renamed. After a kill, it marks them as
    // incomplete, lets a rerun replace them, and preserves the summaries of the other stages.
    recorded_suffixes_.insert(suffixes.begin(), suffixes.end());
    const Json journal{{"stage", stage_},
                       {"format_version", format_version},
                       {"status", "failed"},
                       {"error", "the run was interrupted while it published its results"},
                       {"outputs", recorded_suffixes_},
                       {"earlier_stages", stages}};
    write_file(staging_directory_ / "journal", serialize_json(journal) + "\n");
    fs::rename(staging_directory_ / "journal", prefix_ + summary_suffix);

    if (!read_stage_summary(prefix_ + failure_suffix).is_null()) {
        fs::remove(prefix_ + failure_suffix);
    }
    for (const auto& suffix : obsolete_suffixes) fs::remove(prefix_ + suffix);
    suffixes.emplace_back(summary_suffix);
    for (const auto& suffix : suffixes) fs::rename(get_output_path(suffix), prefix_ + suffix);
}

void Results::publish_failure(const std::string& message) {
    if (std::ranges::all_of(counts_, [](const auto& group) { return group.second.empty(); }))
        return;
    const FileLock lock = lock_summary();
    const char* suffix = read_recorded_stages(prefix_).empty() ? summary_suffix : failure_suffix;
    summary().erase("outputs");  // Set if publish() failed; a rerun must not take them as its own.
    summary()["error"] = message;
    write_summary(suffix, "failed");
    fs::rename(get_output_path(suffix), prefix_ + suffix);
}

Json read_json(const std::string& path) {
    std::ifstream file(path);
    if (!file.is_open())
        throw InputError(path + ": cannot be read", "Run the step that writes it again.");
    Json json = parse_json_file(file);
    if (json.is_discarded())
        throw make_corrupt_json_error(path, "a syntax error, or a real number of 1e18 or more");
    return json;
}

void with_json_validation(const std::string& path, const std::function<void()>& extract_members) {
    try {
        extract_members();
    } catch (const Json::exception& error) {
        throw make_corrupt_json_error(path, error.what());
    }
}

Json read_summary(const std::string& prefix, const std::string& stage) {
    Json summary = read_recorded_stages(prefix)[stage];
    return summary.contains("status") && summary["status"] == "ok" ? summary : Json();
}

std::string serialize_json(const Json& json, int indent) {
    return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace imputiq
