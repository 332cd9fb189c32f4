#include "client/cli/options/completion.h"

#include <map>
#include <set>

#include "client/cli/options/option_kinds.h"

namespace sinew::cli {
namespace {

/// The words to offer, by keys of these forms:
///   "sinew wig"              its commands
///   "sinew run:options"      its options
///   "sinew example:choices"  those of its first positional argument
///   "sinew run --colon"      those of an option. Each that takes a value has a key.
using Offers = std::map<std::string, std::set<std::string>>;

constexpr const char* kBourneSearch = R"script(    *) return 1 ;;
  esac
}

# Sets `offers`, given the word at the cursor, and then those before it.
_sinew_find() {
  local current="$1" at=sinew option= has_argument= word
  shift
  for word in "$@"; do
    if [[ $word == '=' ]]; then
      [[ -n $option ]] || option=other
    elif [[ -n $option ]]; then
      option=
    elif [[ $word == -* ]]; then
      _sinew_offers "$at $word" && option=$word
    elif _sinew_offers "$at $word"; then
      at="$at $word" has_argument=
    else
      has_argument=1
    fi
  done
  offers=
  if [[ -n $option ]]; then
    _sinew_offers "$at $option"
  elif [[ $current == -* ]]; then
    _sinew_offers "${at}:options"
  elif [[ -n $has_argument ]] || ! _sinew_offers "${at}:choices"; then
    _sinew_offers "$at"
  fi
}
)script";

constexpr const char* kBashHook = R"script(
_sinew() {
  local offers current=${COMP_WORDS[COMP_CWORD]}
  [[ $current == '=' ]] && current=
  _sinew_find "$current" "${COMP_WORDS[@]:1:COMP_CWORD-1}"
  mapfile -t COMPREPLY < <(compgen -W "$offers" -- "$current")
}
complete -o default -F _sinew sinew
)script";

// It works both from a folder of $fpath and when it is sourced.
constexpr const char* kZshHook = R"script(
_sinew() {
  local offers
  local -a before=("${(@)words[2,CURRENT-1]}")
  compset -P 1 '--*=' && before+=("${IPREFIX%=}")
  _sinew_find "$PREFIX" "${before[@]}"
  if [[ -n $offers ]]; then compadd -- ${=offers}; else _files; fi
}
if [[ $funcstack[1] == _sinew ]]; then _sinew "$@"; else compdef _sinew sinew; fi
)script";

constexpr const char* kFishSearch = R"script(    case '*'
      return 1
  end
  return 0
end

function __sinew_find
  set -l at sinew
  set -l option
  set -l has_argument
  for word in (commandline -opc)[2..-1]
    if test -n "$option"
      set option
    else if string match -q -- '-*' $word
      __sinew_offers "$at $word" >/dev/null; and set option $word
    else if __sinew_offers "$at $word" >/dev/null
      set at "$at $word"
      set has_argument
    else
      set has_argument 1
    end
  end
  if test -n "$option"
    __sinew_offers "$at $option"
  else if string match -q -- '-*' (commandline -ct)
    __sinew_offers "$at:options"
  else if test -n "$has_argument"; or not __sinew_offers "$at:choices"
    __sinew_offers $at
  end
end

complete -c sinew -n 'count (__sinew_find) >/dev/null' -f -a '(__sinew_find)'
)script";

void add_option_offers(const CLI::Option& option, const std::string& path, Offers& offers) {
  const std::string name = option.get_name();
  const std::vector<std::string> choices = choices_of(option);
  offers[path + ":options"].insert(name);
  if (takes_value(option)) offers[path + ' ' + name].insert(choices.begin(), choices.end());
}

void add_offers(const CLI::App& command, const std::string& path, Offers& offers) {
  for (const CLI::App* owner = &command; owner != nullptr;
       owner = owner->get_fallthrough() ? owner->get_parent() : nullptr) {
    for (const CLI::Option* option : owner->get_options(kIsListed)) {
      if (!option->get_positional()) {
        add_option_offers(*option, path, offers);
      } else if (const auto choices = choices_of(*option); owner == &command && !choices.empty()) {
        offers[path + ":choices"].insert(choices.begin(), choices.end());
      }
    }
  }
  std::set<std::string>& names = offers[path];
  for (const CLI::App* part : command.get_subcommands(kIsListed)) {
    names.insert(part->get_name());
    add_offers(*part, path + ' ' + part->get_name(), offers);
  }
}

}  // namespace

std::string completion_script(const CLI::App& app, const std::string& shell) {
  Offers offers;
  add_offers(app, app.get_name(), offers);
  const bool is_fish = shell == "fish";
  std::string script = shell == "zsh" ? "#compdef sinew\n" : "";
  script += is_fish ? "function __sinew_offers\n  switch $argv[1]\n"
                    : "_sinew_offers() {\n  case $1 in\n";
  for (const auto& [key, words] : offers) {
    const std::string list = CLI::detail::join(words, " ");
    if (is_fish) {
      script.append("    case '").append(key).append("'\n");
      if (!list.empty()) script.append("      printf '%s\\n' ").append(list).append("\n");
    } else {
      script.append("    '").append(key).append("') offers='").append(list).append("' ;;\n");
    }
  }
  if (is_fish) return script + kFishSearch;
  return script + kBourneSearch + (shell == "zsh" ? kZshHook : kBashHook);
}

}  // namespace sinew::cli
