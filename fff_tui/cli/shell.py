"""Completion and the Ctrl+T binding for bash, zsh and fish."""

import shlex

import shtab

from fff_tui.cli.arguments import build_parser
from fff_tui.engine.status import SERVERS

PICK = "fff-tui --height 40% --print0 --output files"
# A path that starts with - or + gets ./ in front, or the command would take it for an option.
BINDINGS = {
    "bash": r"""
__fff_tui_insert() {
  local pick picks=
  while IFS= read -r -d '' pick; do
    [[ $pick == [-+]* ]] && pick=./$pick
    picks+="$(printf '%q' "$pick") "
  done < <(PICK </dev/tty)
  READLINE_LINE=${READLINE_LINE:0:READLINE_POINT}$picks${READLINE_LINE:READLINE_POINT}
  READLINE_POINT=$((READLINE_POINT + ${#picks}))
}
if [[ $- == *i* ]]; then
  bind -m emacs-standard -x '"\C-t": __fff_tui_insert'
  bind -m vi-insert -x '"\C-t": __fff_tui_insert'
fi
""",
    "zsh": r"""
__fff_tui_insert() {
  emulate -L zsh
  local pick picks="$(PICK </dev/tty)"
  for pick in ${(0)picks}; do
    [[ $pick == [-+]* ]] && pick=./$pick
    LBUFFER+="${(q)pick} "
  done
  zle reset-prompt
}
zle -N __fff_tui_insert
bindkey -M emacs '^T' __fff_tui_insert
bindkey -M viins '^T' __fff_tui_insert
""",
    "fish": r"""
function __fff_tui_insert
    for pick in (PICK </dev/tty | string split0)
        string match -qr -- '^[-+]' $pick; and set pick ./$pick
        commandline --insert -- (string escape -- $pick)' '
    end
    commandline --function repaint
end
bind \ct __fff_tui_insert
bind -M insert \ct __fff_tui_insert
""",
}
ZSH_COMPLETION_SYSTEM = "(( $+functions[compdef] )) || { autoload -Uz compinit && compinit -i -D }\n"
COMPLETED_AS = {
    "query": shtab.FILE,
    "repo": shtab.DIRECTORY,
    "config": shtab.FILE,
    "files_from": shtab.FILE,
    "definition": shtab.FILE,
    "uses": shtab.FILE,
}


def integration(shell: str) -> str:
    parser = build_parser()
    for action in parser._actions:
        if action.dest in COMPLETED_AS:
            action.complete = COMPLETED_AS[action.dest]  # type: ignore[attr-defined]
        elif action.dest == "server":
            action.choices = SERVERS
    completion = shtab.complete(parser, shell)
    if shell == "zsh":  # it registers itself only inside `eval`, and people also use `source`
        completion = f"{ZSH_COMPLETION_SYSTEM}eval {shlex.quote(completion)}\n"
    return completion + BINDINGS[shell].replace("PICK", PICK)
