#include <sys/prctl.h>

#include <csignal>
#include <cstdio>

#include "client/formats/usd/exchange.h"
#include "client/usd/asset_reader.h"
#include "client/usd/character_reader.h"
#include "client/usd/dependencies.h"
#include "client/usd/extending.h"
#include "client/usd/messages.h"
#include "client/usd/nurbs.h"
#include "client/usd/requests.h"
#include "client/usd/scene_reader.h"
#include "client/usd/stitching.h"
#include "core/geometry/errors.h"

namespace sinew::usd {
namespace {

namespace exchange = formats::exchange;

void answer(const std::string& command, exchange::Reader& request, exchange::Writer& reply) {
  const auto path = request.next<std::string>();
  const TfErrorMark mark;
  if (command == "read") {
    const auto query = request.next<formats::UsdQuery>();
    reply(read_samples(Scene(path, query.prim), query));
  } else if (command == "character") {
    reply(read_character(Scene(path, request.next<std::string>())));
  } else if (command == "asset") {
    reply(read_asset(Scene(path, request.next<std::string>())));
  } else if (command == "nurbs") {
    const Scene scene(path, request.next<std::string>());
    reply(read_nurbs(scene), scene.meters_per_unit(), has_moving_nurbs(scene));
  } else if (command == "dependencies") {
    reply(dependencies_of(request.next<std::vector<std::string>>()));
  } else if (command == "shot") {
    const formats::UsdShot shot = read_shot(path);
    reply(shot.times, shot.clips);
  } else if (command == "extend") {
    const auto shot = request.next<formats::UsdPart>();
    const auto added = request.next<formats::UsdPart>();
    extend_shot(shot, added, request.next<std::string>());
  } else if (command == "write") {
    answer_write(path, request, reply);
  } else if (command == "write-back") {
    answer_write_back(path, request, reply);
  } else if (command == "write-back-worn") {
    answer_write_back_worn(path, request, reply);
  } else if (command == "copy") {
    answer_copy(path, request, reply);
  } else if (command == "stitch") {
    const auto output = request.next<std::string>();
    stitch(path, output, request.next<std::vector<std::string>>());
  } else {
    throw std::runtime_error("there is no command " + command);
  }
  // A binary file is read as it is needed, so damage can come to light late.
  require_undamaged(mark);
  reply(all_warnings());
  reply.flush();
}

}  // namespace
}  // namespace sinew::usd

int main(int count, char** arguments) {
  namespace exchange = sinew::formats::exchange;
  if (count != 4) {
    std::fputs("sinew runs this program for USD files. Try: sinew convert IN OUT\n", stderr);
    return 2;
  }
  prctl(PR_SET_PDEATHSIG, SIGKILL);  // Nobody would take its result, or remove it.
  try {
    sinew::usd::gather_library_warnings();
    exchange::Reader request(arguments[2]);
    exchange::Writer reply(arguments[3]);
    sinew::usd::answer(arguments[1], request, reply);
    return 0;
  } catch (const sinew::InputError& error) {
    std::fputs(error.what(), stderr);
    return exchange::kRefused;
  } catch (const std::bad_alloc&) {
    std::fputs("it is damaged, or too large for the memory. Export it again, in parts.", stderr);
    return exchange::kRefused;
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
  }
}
