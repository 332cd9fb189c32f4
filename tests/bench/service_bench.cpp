// Measures real sinewd processes through the client library, checks each result, and prints the
// tables of docs/server.md and docs/capacity.md.
//
//   service_bench PROGRAMS DATA [PART...]

#include <fcntl.h>
#include <grpcpp/grpcpp.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <csignal>
#include <deque>
#include <future>
#include <numeric>
#include <thread>

#include "client/cpp/preview.h"
#include "client/cpp/wig_rig.h"
#include "client/examples/bust.h"
#include "client/job/job.h"
#include "core/geometry/errors.h"
#include "sinew/v1/service.grpc.pb.h"
#include "tests/bench/timings.h"
#include "tests/support/programs.h"
#include "tests/support/shapes.h"

namespace sinew {
namespace {

using namespace std::chrono_literals;
using client::Client;
using Words = std::vector<std::string>;

constexpr std::array kExamples = {"wig", "profile", "blob", "skin", "tail"};

struct Folders {
  fs::path programs;
  fs::path data;
};

template <class Work>
double milliseconds(const Work& work) {
  const spdlog::stopwatch watch;
  work();
  return 1000 * watch.elapsed().count();
}

void row(const std::string& what, const std::string& result) {
  fmt::print("| {} | {} |\n", what, result);
  std::fflush(stdout);
}

template <class Condition>
void wait_until(const Condition& condition, const std::string& what) {
  for (const spdlog::stopwatch watch; !condition(); std::this_thread::sleep_for(10ms))
    require(watch.elapsed() < 60s, what + " never came");
}

/// A program whose memory and processor time can be read. It is killed with the object.
class Child {
 public:
  explicit Child(Words words) {
    std::vector<char*> argv(words.size() + 1, nullptr);
    for (std::size_t k = 0; k < words.size(); ++k) argv[k] = words[k].data();
    const std::string path = scratch_.write("log", "");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, path.c_str(), O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    const int error = posix_spawnp(&pid_, argv[0], &actions, nullptr, argv.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) throw std::runtime_error("Cannot start " + words[0]);
  }
  ~Child() { kill(); }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  void kill() {
    if (pid_ == 0) return;
    ::kill(pid_, SIGKILL);
    waitpid(std::exchange(pid_, 0), nullptr, 0);
  }

  /// Waits for it to succeed.
  double cpu_seconds() {
    int status = 0;
    rusage use{};
    wait4(std::exchange(pid_, 0), &status, 0, &use);
    require(status == 0, log());
    return static_cast<double>(use.ru_utime.tv_sec + use.ru_stime.tv_sec) +
           1e-6 * static_cast<double>(use.ru_utime.tv_usec + use.ru_stime.tv_usec);
  }

  [[nodiscard]] std::string log() const { return test::contents(scratch_ / "log"); }
  [[nodiscard]] bool has_logged(const std::string& text) const {
    return log().find(text) != std::string::npos;
  }

  /// `field` is VmRSS, or VmHWM for the peak.
  [[nodiscard]] double megabytes(const std::string& field) const {
    const std::string status = test::contents(fmt::format("/proc/{}/status", pid_));
    return 1024e-6 * std::stod(status.substr(status.find(field) + field.size() + 1));
  }

 private:
  test::Scratch scratch_;
  pid_t pid_ = 0;
};

struct Daemon : Child {
  explicit Daemon(const Folders& folders, const std::string& option = "--threads=0",
                  const std::string& another = "--queue=128")
      : Child({folders.programs / "sinewd", "--listen=127.0.0.1:0", option, another}) {
    wait_until([&] { return has_logged("event=listening"); }, "sinewd");
    address = log().substr(log().find("127.0.0.1"));
    address.resize(address.find('"'));
  }

  std::string address;
};

/// Hair in a shell that swells evenly, so that the right answer is known for every frame.
struct SwellingHair {
  SwellingHair(const Geometry& given, double growth_per_frame)
      : rest(given.points), growth(growth_per_frame) {
    const auto shell = [&](double time) {
      return test::mapped(test::sphere(8),
                          [&](const Vec3& p) -> Vec3 { return 0.2 * (1 + growth * time) * p; });
    };
    require(given.origin.isZero(), "the hair is not about the origin");
    v1::FollowShell follow;
    *follow.mutable_hair() = rig.upload("hair", given);
    *follow.mutable_rest_shell() = rig.upload("rest", shell(0));
    *follow.mutable_posed_shell() = client::input("posed");
    for (const double time : {0, 1000}) {
      v1::Upload::Sample& sample = *rig.node("posed").mutable_upload()->add_samples();
      sample.set_time(time);
      *sample.mutable_value() = wire::encode(shell(time), rig.blobs);
    }
    *rig.node("follow").mutable_follow_shell() = follow;
    rig.add_output("hair", client::input("follow"));
  }

  void check(const client::Frame& frame, int time) const {
    const Geometry& hair = frame.geometry("hair");
    require(frame.time == time && hair.points.cols() == rest.cols(), "a frame is out of place");
    const auto wanted = static_cast<float>(1 + growth * time) * rest;
    const auto gaps = (hair.points - wanted).colwise() + hair.origin.cast<float>();
    require(gaps.cwiseAbs().maxCoeff<Eigen::PropagateNaN>() < 1e-5F, "the hair is misplaced");
  }

  void bake(const Client& client, int count, const std::function<void(int)>& after = {}) const {
    client::BakeOptions options{std::vector<double>(count)};
    std::iota(options.frames.begin(), options.frames.end(), 1);
    int time = 0;
    client.bake(rig, options, [&](const client::Frame& frame) {
      check(frame, ++time);
      if (after) after(time);
    });
    require(time == count, "frames are missing");
  }

  Points rest;
  double growth;
  client::Rig rig;
};

/// Copies of `hair`, each a little smaller than the last.
Geometry thickened(const Geometry& hair, int copies) {
  Geometry thick{.source = "hair", .kind = Kind::kCurves};
  const Eigen::Index count = hair.point_count();
  thick.points.resize(3, copies * count);
  const Points points = hair.positions().cast<float>();
  for (int copy = 0; copy < copies; ++copy)
    thick.points.middleCols(copy * count, count) = (1 - 1e-4F * static_cast<float>(copy)) * points;
  thick.corners.resize(thick.point_count());
  std::iota(thick.corners.begin(), thick.corners.end(), 0);
  thick.offsets.resize(copies * hair.element_count() + 1);
  for (int k = 0; k < std::ssize(thick.offsets); ++k) thick.offsets[k] = k * hair.offsets[1];
  return thick;
}

Geometry groom(int thousands_of_strands) {
  return thickened(examples::bob(1000, 16), thousands_of_strands);
}

void in_parallel(int count, const std::function<void(int)>& work) {
  std::vector<std::future<void>> all(count);
  for (int k = 0; k < count; ++k) all[k] = std::async(std::launch::async, work, k);
  for (auto& one : all) one.get();
}

/// The job that `sinew example` writes, with its files read.
struct Example {
  Example(const Folders& folders, const std::string& name) {
    Child({folders.programs / "sinew", "example", name, scratch / "job"}).cpu_seconds();
    rig.message = job::read_job(path).rig();
    formats::Warnings ignored;
    job::upload_files(rig, {}, ignored);
  }

  test::Scratch scratch;
  std::string path = scratch / "job/job.json";
  client::Rig rig;
};

/// More frames than any measurement waits for, all within the examples' animation.
std::vector<double> endless_frames() {
  std::vector<double> frames(4000);
  for (int k = 0; k < std::ssize(frames); ++k) frames[k] = 1 + k / 100.0;
  return frames;
}

void bake_until_stopped(
    const Client& client, const client::Rig& rig, const client::BakeOptions& options,
    const std::function<void()>& on_frame = [] {}) {
  try {
    client.bake(rig, options, [&](const client::Frame&) { on_frame(); });
  } catch (const Cancelled&) {
    return;
  }
  require(false, "a bake ended before it was stopped");
}

void measure_crowd(const Folders& folders) {
  const Daemon daemon(folders);
  const Geometry hair = groom(2);
  const double time = milliseconds([&] {
    in_parallel(64, [&](int k) {
      grpc::ChannelArguments own_connection;
      own_connection.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
      own_connection.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
      const Client client(grpc::CreateCustomChannel(
          daemon.address, grpc::InsecureChannelCredentials(), own_connection));
      SwellingHair(hair, 0.001 * (k + 1)).bake(client, 10);
    });
  });
  row("64 clients at once, 10 frames of 32,000 points each",
      fmt::format("All correct, in {:.1f} s; the server peaks at {:.0f} MB", time / 1000,
                  daemon.megabytes("VmHWM")));
}

void measure_big_groom(const Folders& folders) {
  const Daemon daemon(folders);
  const SwellingHair hair(groom(2605), 0.1);
  const double time = milliseconds([&] { hair.bake(Client::connect(daemon.address), 1); });
  row(fmt::format("A groom of {:.0f} MB up, bound, posed and back",
                  4e-6 * static_cast<double>(hair.rest.size())),
      fmt::format("Correct, in {:.1f} s; the server peaks at {:.0f} MB", time / 1000,
                  daemon.megabytes("VmHWM")));
}

void measure_memory(const Folders& folders) {
  const Daemon daemon(folders, "--cache-mb=32");
  const Client client = Client::connect(daemon.address);
  const Geometry first = thickened(examples::bob(50, 16), 1);
  std::atomic<int> requests = 0;
  std::vector<double> sizes(5);
  for (double& size : sizes) {
    in_parallel(4, [&](int) {
      for (int k = 0; k < 500; ++k) {
        Geometry hair = first;
        hair.points *= 1 - 1e-5F * static_cast<float>(++requests);
        SwellingHair(hair, 0.1).bake(client, 1);
      }
    });
    size = daemon.megabytes("VmRSS");
  }
  row("Memory after each 2,000 of 10,000 different bakes, with `--cache-mb 32`",
      fmt::format("{:.0f} MB", fmt::join(sizes, ", ")));
}

/// Takes all the chunks and then sends them back, as Sinew must, but does nothing else.
class BareEcho final : public v1::SinewService::Service {
  grpc::Status Bake(grpc::ServerContext* /*context*/,
                    grpc::ServerReaderWriter<v1::BakeResponse, v1::BakeRequest>* stream) override {
    std::deque<v1::BakeResponse> pieces;
    for (v1::BakeRequest request; stream->Read(&request);)
      pieces.emplace_back().mutable_chunk()->Swap(request.mutable_chunk());
    for (const v1::BakeResponse& piece : pieces) stream->Write(piece);
    return grpc::Status::OK;
  }
};

void echo_barely(const Client& client, std::string_view bytes) {
  v1::SinewService::Stub stub(client.channel());
  grpc::ClientContext context;
  const auto stream = stub.Bake(&context);
  v1::BakeRequest request;
  wire::for_each_chunk(bytes, [&](std::string_view piece) {
    request.mutable_chunk()->mutable_data()->assign(piece);
    stream->Write(request);
  });
  stream->WritesDone();
  std::size_t size = 0;
  for (v1::BakeResponse response; stream->Read(&response);) size += response.chunk().data().size();
  require(stream->Finish().ok() && size == bytes.size(), "the echo lost bytes");
}

void measure_transport(const Folders& folders) {
  BareEcho echo;
  int port = 0;
  const auto bare_server =
      grpc::ServerBuilder()
          .AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(), &port)
          .RegisterService(&echo)
          .BuildAndStart();
  const Client bare_client = Client::connect(fmt::format("127.0.0.1:{}", port));
  const Daemon daemon(folders);
  Geometry points{.source = "points", .points = groom(125).points};
  const std::string_view bytes(reinterpret_cast<const char*>(points.points.data()),
                               sizeof(float) * points.points.size());
  client::Rig rig;
  rig.add_output("same", rig.upload("points", points));
  // Unlike a bake, a preview sends back even what the client has.
  client::Preview preview(Client::connect(daemon.address), rig);
  std::ignore = preview.latest();
  std::vector<double> bare(9), packing(9), trip(9), hashing(9);
  for (int k = 0; k < 9; ++k) {
    points.points *= 1.01F;
    bare[k] = milliseconds([&] { echo_barely(bare_client, bytes); });
    hashing[k] = milliseconds([&] { std::ignore = wire::sha256(bytes); });
    client::Rig edit;
    packing[k] = milliseconds([&] { edit.upload("points", points); });
    client::Frame frame;
    trip[k] = milliseconds([&] {
      preview.replace({edit.node("points")}, edit.blobs);
      frame = preview.latest();
    });
    require(frame.geometry("same").points == points.points, "the points came back changed");
  }
  const double floor = percentile(bare, 0.5);
  const auto against_bare = [&](double time) {
    return fmt::format("{:.0f} ms, {:.1f} times the echo", time, time / floor);
  };
  row("24 MB there and back: a bare gRPC echo", fmt::format("{:.0f} ms", floor));
  row("The same through Sinew, once packed (target: 1.5 times)",
      against_bare(percentile(trip, 0.5)));
  row("The same with packing", against_bare(percentile(trip, 0.5) + percentile(packing, 0.5)));
  row("One SHA-256 of those bytes", against_bare(percentile(hashing, 0.5)));
}

void measure_failover(const Folders& folders) {
  const SwellingHair hair(groom(5), 0.001);
  for (const std::string mode : {"tcp", "http"}) {
    std::array<Daemon, 2> replicas = {Daemon(folders), Daemon(folders)};
    const test::Scratch scratch;
    const std::string settings = fmt::format(
        "defaults\n mode {0}\n option redispatch\n timeout connect 1s\n timeout client 1h\n"
        " timeout server 1h\nlisten sinew\n bind unix@{2} {1}\n"
        " server one {3} {1} check\n server two {4} {1} check\n",
        mode, mode == "http" ? "proto h2" : "", scratch / "socket", replicas[0].address,
        replicas[1].address);
    const Child proxy({"haproxy", "-db", "-f", scratch.write("haproxy.cfg", settings)});
    wait_until([&] { return fs::exists(scratch / "socket"); }, "HAProxy");
    int killed = 0;
    double longest_gap = 0;
    spdlog::stopwatch since_frame;
    hair.bake(Client::connect("unix:" + (scratch / "socket")), 200, [&](int frame) {
      if (frame > 20) longest_gap = std::max(longest_gap, since_frame.elapsed().count());
      since_frame.reset();
      if (frame != 20) return;
      killed = replicas[0].has_logged("event=begin") ? 0 : 1;
      replicas[killed].kill();
    });
    require(replicas[1 - killed].has_logged("event=begin"), "the other replica was never used");
    row(fmt::format("Two replicas behind HAProxy in `{}` mode, one killed at frame 20", mode),
        fmt::format("All 200 frames correct and in order, with a pause of {:.2f} s", longest_gap));
  }
}

void measure_cancels(const Folders& folders) {
  constexpr int kCancels = 6;
  const Daemon daemon(folders, "--workers=1", "--cache-mb=0");
  const Client client = Client::connect(daemon.address);
  client::Rig tiny;
  tiny.add_output("same", tiny.upload("sheet", test::sheet(1)));
  for (const char* name : kExamples) {
    const Example example(folders, name);
    const Words first = {example.rig.message.outputs(0).name()};
    const std::chrono::duration<double, std::milli> first_frame(
        milliseconds([&] { std::ignore = client.solve(example.rig, {.outputs = first}); }));
    std::vector<double> waits(kCancels);
    Words nodes(kCancels);
    for (int k = 0; k < kCancels; ++k) {
      std::stop_source stop;
      const auto note = [&](double, const std::string& node) { nodes[k] = node; };
      auto bake = std::async(std::launch::async, [&] {
        bake_until_stopped(client, example.rig, {endless_frames(), first, note, stop.get_token()});
      });
      std::this_thread::sleep_for(first_frame * (k + 0.5) / kCancels);
      waits[k] = milliseconds([&] {
        stop.request_stop();
        std::ignore = client.solve(tiny);
      });
      bake.get();
    }
    const auto worst = std::ranges::max_element(waits);
    row(fmt::format("From a cancel to a free worker, `{}` (target: 100 ms)", name),
        fmt::format("Median {:.0f} ms; worst {:.0f} ms, in the node `{}`", percentile(waits, 0.5),
                    *worst, nodes[worst - waits.begin()]));
  }
}

void measure_knot_edits(const Folders& folders) {
  if (!fs::exists(folders.data / "grooms")) return row("Knot edits", "Skipped: no test data");
  const Daemon daemon(folders);
  const Client client = Client::connect(daemon.address);
  client::Rig rig;
  rig.upload("source", read(folders.data / "grooms/sintel/head.obj"));
  rig.upload("hair", read(folders.data / "grooms/sintel/guides.obj", Kind::kCurves));
  rig.upload("target", read(folders.data / "heads/lee_perry_smith.obj"));
  client::add_wig_refit(rig, {"hair"});
  rig.add_output("fit", client::input("fit"));
  Geometry net = client.solve(rig, {.outputs = {"fit"}}).geometry("fit");
  client::Preview preview(client, rig, {"hair"});
  Timings check;
  check.require_motion(preview.latest().geometry("hair").positions(), 0);
  const Eigen::Vector3f start = net.points.col(0);
  const Eigen::Vector3f reach = 0.05F * (net.points.col(8) - start);
  float phase = 0;
  const auto drag = [&](int count, std::chrono::milliseconds pause) {
    std::vector<double> times(count);
    for (double& time : times) {
      std::this_thread::sleep_for(pause);
      phase += 1;
      net.points.col(0) = start + std::sin(phase) * reach + std::cos(phase) * reach.reverse();
      client::Frame frame;
      time = milliseconds([&] {
        preview.upload("fit", net);
        frame = preview.latest();
      });
      check.require_motion(frame.geometry("hair").positions(), 0.5);
    }
    return times;
  };
  const auto spread = [](const std::vector<double>& times) {
    return fmt::format("Median {:.1f} ms; 99th percentile {:.1f} ms", percentile(times, 0.5),
                       percentile(times, 0.99));
  };
  row("From a knot's move to Sintel's guides (target: 16 ms)", spread(drag(200, 5ms)));
  row("The same after an idle second",
      fmt::format("Worst of four {:.1f} ms", std::ranges::max(drag(4, 1020ms))));

  const Example wig(folders, "wig");
  const Client patient = Client::connect(daemon.address, {.retry_time = 60s});
  std::atomic<int> frames = 0;
  std::vector<std::jthread> bakes(client.capabilities().limits().bakes());
  for (std::jthread& bake : bakes) {
    bake = std::jthread([&](const std::stop_token& stop) {
      bake_until_stopped(patient, wig.rig, {endless_frames(), {"hair"}, {}, stop},
                         [&] { ++frames; });
    });
  }
  const auto is_full = [&] {
    try {
      client.validate(wig.rig);
      return false;
    } catch (const client::Unavailable&) {
      return true;
    }
  };
  wait_until([&] { return frames > 2 && is_full(); }, "a full queue");
  const int frames_before = frames;
  const std::vector<double> times = drag(300, 5ms);
  require(is_full() && frames > frames_before, "the bakes did not go on");
  row(fmt::format("The same while {} bakes fill the queue (target: 50 ms at the 99th)",
                  bakes.size()),
      spread(times));
}

void measure_costs(const Folders& folders) {
  constexpr int kMoreFrames = 4;
  fmt::print(
      "\n| Example | Output | First frame, CPU s | Each further frame, CPU s | MB a frame |\n");
  fmt::print("|---|---|--:|--:|--:|\n");
  for (const char* name : kExamples) {
    const Example example(folders, name);
    Words outputs = {example.rig.message.outputs(0).name()};
    if (example.rig.has_node("hair_grow")) outputs.emplace_back("hair_render");
    for (const std::string& output : outputs) {
      const auto run = [&](int last) {
        return Child({folders.programs / "sinew", "run", example.path, "--threads=1", "--output",
                      output, "--frames", fmt::format("1-{}", last), "-o",
                      example.scratch / "frame.####.ply"})
            .cpu_seconds();
      };
      const double first = run(1);
      const double further = (run(1 + kMoreFrames) - first) / kMoreFrames;
      const auto bytes = static_cast<double>(fs::file_size(example.scratch / "frame.0001.ply"));
      row(fmt::format("`{}` | `{}`", name, output),
          fmt::format("{:.2f} | {:.3f} | {:.1f}", first, further, 1e-6 * bytes));
    }
  }
}

void run(const Words& arguments) {
  const std::vector<std::pair<std::string, void (*)(const Folders&)>> parts = {
      {"knots", measure_knot_edits},  {"cancels", measure_cancels},
      {"crowd", measure_crowd},       {"groom", measure_big_groom},
      {"memory", measure_memory},     {"transport", measure_transport},
      {"failover", measure_failover}, {"costs", measure_costs}};
  const Folders folders{arguments.at(0), arguments.at(1)};
  const std::span wanted = std::span(arguments).subspan(2);
  for (const std::string& name : wanted) {
    if (std::ranges::none_of(parts, [&](const auto& part) { return part.first == name; }))
      throw std::invalid_argument("There is no part " + name);
  }
  fmt::print("| Measured | Result |\n|---|---|\n");
  for (const auto& [name, measure] : parts) {
    if (wanted.empty() || std::ranges::count(wanted, name) > 0) measure(folders);
  }
}

}  // namespace
}  // namespace sinew

int main(int argc, char** argv) {
  try {
    sinew::run({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
