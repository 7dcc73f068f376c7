#include "run.h"

#include <atomic>
#include <csignal>
#include <cstring>
#include <mutex>

namespace {

constexpr size_t MOST_FIELDS = 10;
constexpr int EXIT_USAGE = 2, EXIT_SYSTEM = 3; // a sample's

// No case calls for so much, and no machine has so much more. The latter is a negative size.
constexpr size_t GREEDY_BYTES = 2UL << 30, ABSURD_BYTES = 1UL << 40;

// The values of cudaError_t that no kernel can cause: no memory; a stub, old or mismatched driver;
// a busy or missing device; no code for this card; an ECC fault; the display's watchdog.
bool is_machines_error(const std::string &code) {
    return contains({"2", "34", "35", "803", "804", "46", "100", "209", "222", "214", "702"}, code);
}

Words parse_record(const std::string &line) {
    Words fields(1);
    for (size_t i = 0; i < line.size(); ++i) {
        if (line[i] == '\t') fields.emplace_back();
        else if (line[i] != '\\') fields.back() += line[i];
        else if (line[++i] == 'n') fields.back() += '\n';
        else fields.back() += line[i] == 't' ? '\t' : line[i];
    }
    return fields;
}

// The program runs in another folder, and must still find the files that its flags name.
Words with_absolute_paths(Words flags) {
    for (size_t i = 0; i < flags.size(); ++i)
        for (const std::string flag : {"--input", "--dump"}) {
            const bool is_joined = starts_with(flags[i], flag + "=");
            if (!is_joined && (i == 0 || flags[i - 1] != flag)) continue;
            const std::string path = flags[i].substr(is_joined ? flag.size() + 1 : 0);
            if (!path.empty())
                flags[i] = (is_joined ? flag + "=" : "") + fs::absolute(path).string();
        }
    return flags;
}

// How far the program came.
struct Milestones {
    bool loaded = false, called_mine = false, in_mine = false, in_other = false;
    size_t mains = 0, right_rows = 0;
    std::string failed_rung; // one of our own
};

Milestones progress_of(const Execution &run) {
    Milestones progress;
    for (const Words &record : run.records) {
        if (record.size() < 2) continue;
        const std::string &kind = record[0];
        const bool is_mine = record[1] == "mine";
        if (kind == "loaded") progress.loaded = true;
        if (kind == "main") progress.mains = number(record[1]);
        if (kind == "call") (is_mine ? progress.in_mine : progress.in_other) = true;
        if (kind == "return") progress.in_mine = progress.in_other = false;
        if (kind == "row" && is_mine)
            progress.right_rows += contains({"ok", "drifted"}, record.back());
        if (kind == "row" && !is_mine && record.back() == "FAIL") progress.failed_rung = record[1];
        progress.called_mine |= progress.in_mine;
    }
    return progress;
}

void conclude(Execution &run, Outcome outcome, const std::string &reason, bool is_shown = true) {
    run.outcome = outcome;
    run.reason = reason;
    run.is_reason_shown = is_shown;
}

// Each of these three concludes the run if it can, and says whether it did.

bool ran_out(Execution &run) {
    for (const Words &limit : run.all("work_limit")) {
        if (limit[1] == "slow")
            conclude(run, Outcome::Slow, "too slow: it needs far more work than the case does");
        else conclude(run, Outcome::Stuck, "hang: it does not end");
        return true;
    }
    if (run.process.ending == Ending::Endless) {
        conclude(run, Outcome::Stuck, "hang: the program did not end, and was stopped", false);
        return true;
    }
    size_t wanted = run.process.ending == Ending::OverMemory ? GREEDY_BYTES : 0;
    for (const Words &refusal : run.all("no_memory")) wanted = std::max(wanted, number(refusal[1]));
    if (wanted >= ABSURD_BYTES) {
        conclude(run, Outcome::Fault,
                 "bad size: mine asks for " + std::to_string(wanted) + " bytes", false);
    } else if (wanted >= GREEDY_BYTES) {
        conclude(run, Outcome::Greedy, "too much memory: mine takes gigabytes", false);
    }
    return wanted >= GREEDY_BYTES;
}

bool machine_failed(Execution &run, const Milestones &progress) {
    const Process &process = run.process;
    const std::vector<Words> errors = run.all("cuda_error");
    const bool exited = process.ending == Ending::Exited;
    std::string fault;
    if (!exited && (process.status == SIGKILL || process.status == SIGTERM))
        fault = "the system killed the program, as it does when memory runs out";
    else if (run.has("no_memory")) fault = "there is not enough memory";
    else if (!errors.empty() && is_machines_error(errors[0][1]))
        fault = "CUDA reports error " + errors[0][1] + ", which is the machine's";
    else if (!progress.failed_rung.empty() || progress.in_other)
        fault = "one of the sample's own kernels failed";
    else if (!progress.loaded) fault = "the program cannot be started";
    else if (progress.mains > 0 && !progress.called_mine)
        fault = "the program stopped before it called mine";
    else if (exited && process.status == EXIT_SYSTEM && progress.mains > 0 && !progress.in_mine)
        fault = "the program stopped between calls of mine";
    else if (run.has("finished") && exited && process.status != 0 &&
             progress.right_rows == progress.mains)
        fault = "one of the sample's own checks failed";
    if (!fault.empty()) conclude(run, Outcome::Machine, fault);
    return !fault.empty();
}

bool named_a_bug(Execution &run) {
    for (const Words &record : run.records) {
        if (record[0] != "error") continue;
        conclude(run, Outcome::Fault, replace_all(first_line(record.back()), "mine: error: ", ""));
        return true;
    }
    if (!run.has("wrong")) return false;
    const Words wrong = run.all("wrong")[0];
    const std::string &count = wrong[2], &unwritten = wrong[3], &total = wrong[6];
    const std::string of_output = wrong[7].empty() ? "" : "of " + wrong[7] + " ";
    conclude(run, Outcome::WrongValues,
             count + " of " + total + " elements " + of_output +
                 (count == unwritten ? "were never written" : "are wrong"));
    return true;
}

void read_outcome(Execution &run) {
    const Process &process = run.process;
    const Milestones progress = progress_of(run);
    const bool exited = process.ending == Ending::Exited;
    if (process.succeeded() && run.has("finished") && progress.right_rows == progress.mains)
        return conclude(run, Outcome::Right, "");
    const bool is_in_program = progress.mains > 0 && !progress.in_mine;
    if (exited && is_in_program && (process.status == EXIT_USAGE || process.status == 0))
        return conclude(run, Outcome::BadFlags, "the flags give no case to run");
    if ((progress.called_mine || progress.mains == 0) && ran_out(run)) return;
    if (machine_failed(run, progress) || named_a_bug(run)) return;

    if (run.has("cuda_error")) {
        conclude(run, Outcome::Fault,
                 "the launch ended with CUDA error " + run.all("cuda_error")[0][1]);
    } else if (exited) {
        conclude(run, Outcome::Fault,
                 "early exit: the program ended, with status " + std::to_string(process.status) +
                     ", before mine was checked",
                 false);
    } else {
        conclude(run, Outcome::Fault,
                 std::string("crash: the program was killed by signal ") +
                     std::to_string(process.status) + " (" + strsignal(process.status) + ")",
                 false);
    }
}

// A program takes hundreds of megabytes of a card just to start, so one for each core may not fit.
std::unique_lock<std::mutex> wait_for_turn(Mode mode) {
    constexpr size_t ON_THE_GPU_AT_ONCE = 3;
    static std::mutex turns[ON_THE_GPU_AT_ONCE];
    static std::atomic<size_t> next = 0;
    if (mode != Mode::Gpu) return {};
    return std::unique_lock(turns[next++ % ON_THE_GPU_AT_ONCE]);
}

} // namespace

std::vector<Words> Execution::all(const std::string &kind) const {
    std::vector<Words> found;
    for (const Words &record : records)
        if (record[0] == kind)
            found.emplace_back(record).resize(std::max(record.size(), MOST_FIELDS));
    return found;
}

size_t number(const std::string &field) {
    return strtoull(field.c_str(), nullptr, 10);
}

Execution run_program(const fs::path &program, Mode mode, const Words &flags, const Words &settings,
                      const Words &hidden, const ProcessLimits &limits) {
    const std::string pipe = RECORD_PATH;
    Words all = settings + hidden + Words{"PMPP_RECORD=" + pipe, "NO_GPU_FINDINGS=" + pipe};
    if (mode != Mode::Gpu) all = all + Words{"NO_GPU_THREADS=1", "OMP_NUM_THREADS=1"};
    Execution run;
    run.mode = mode;
    run.settings = settings;
    // Whatever files the answer writes land here, and go when its grading ends.
    const fs::path folder = program.parent_path() / "run";
    fs::create_directory(folder);
    const auto turn = wait_for_turn(mode);
    run.process = run_process(Words{program} + with_absolute_paths(flags), all, limits, folder);
    // Reports name files as the user does, from the folder that the user is in.
    const std::string here = fs::current_path().string() + "/";
    for (std::string *text : {&run.process.err, &run.process.records})
        *text = replace_all(*text, " " + here, " ");
    for (const std::string &line : split(run.process.records, '\n'))
        run.records.push_back(parse_record(line));
    read_outcome(run);
    return run;
}
