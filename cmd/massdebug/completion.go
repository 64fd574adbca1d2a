package main

import (
	"fmt"
	"strings"

	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/internal/base/usage"
	"github.com/massdebug/massdebug/internal/query"
)

func completionCommand() *command {
	return &command{
		name:     "completion",
		operands: "SHELL",
		summary:  "print a script that completes commands and flags",
		about: "Prints a script for bash or zsh. To load it in every shell, add a line to ~/.bashrc, or to ~/.zshrc\n" +
			"after compinit:\n\n" +
			"  eval \"$(massdebug completion bash)\"\n" +
			"  eval \"$(massdebug completion zsh)\"",
		examples: []query.Example{
			{Args: "bash", Meaning: "the script for bash"},
			{Args: "zsh", Meaning: "the script for zsh, which also works as a file _massdebug in a folder of $fpath"},
		},
		declare: func(c *call) (*query.Params, func([]string) error) {
			return query.NewParams(query.Command), func(operands []string) error {
				sh, known := shells[operands[0]]
				if !known {
					return usage.Errorf("there is no completion for %.80q; want bash or zsh", operands[0])
				}
				return c.println(sh.completion())
			}
		},
	}
}

// shell describes the completion script of one shell.
//
// Each script goes through the words before the cursor to find the command. It then offers that command's flags if the
// word at the cursor starts with a dash, or else its operands. Where there are no operands to offer, it offers files.
type shell struct {
	// script has a %s for the names of the commands, and another for the branches of its case statement.
	script string
	// describes says that the shell shows help beside each choice, which it takes as "word:help".
	describes bool
}

var shells = map[string]shell{"bash": {script: bashScript}, "zsh": {script: zshScript, describes: true}}

const bashScript = `_massdebug() {
	local commands=(%s)
	local word flags=() operands=("${commands[@]}")
	for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
		case $word in
%s		esac
	done
	local current=$2
	if [[ $current == -* ]]; then
		COMPREPLY=($(compgen -W "${flags[*]-}" -- "${current/#--/-}"))
	else
		COMPREPLY=($(compgen -W "${operands[*]-}" -- "$current"))
	fi
}
complete -o bashdefault -o default -F _massdebug massdebug`

const zshScript = `#compdef massdebug
_massdebug() {
	local -a commands=(%s)
	local -a flags operands=("${commands[@]}")
	local word
	for word in "${(@)words[2,CURRENT-1]}"; do
		case $word in
%s		esac
	done
	if compset -P '-*='; then
		_files
	elif [[ $PREFIX == -* ]]; then
		PREFIX=${PREFIX/#--/-}
		_describe flag flags
	elif (( $#operands )); then
		_describe argument operands
	else
		_files
	fi
}
if [[ $funcstack[1] == _massdebug ]]; then
	_massdebug "$@" # loaded from $fpath
else
	compdef _massdebug massdebug
fi`

// completion returns the script, with the commands and their flags filled in.
func (sh shell) completion() string {
	names := []string{sh.choice("help", "show a command's flags and examples"), sh.choice("version", "print the version")}
	var branches strings.Builder
	branches.WriteString("\t\thelp) break ;;\n")
	for _, command := range commands() {
		names = append(names, sh.choice(command.name, command.summary))
		flags := []string{sh.choice("-help", "show the flags and examples")}
		params, _ := command.declare(new(call))
		for _, value := range params.Flags() {
			flags = append(flags, sh.choice("-"+value.Flag, strings.TrimPrefix(value.Help, ": ")))
		}
		operands := ""
		if command.operands == "SHELL" {
			operands = "bash zsh"
		}
		fmt.Fprintf(&branches, "\t\t%s) flags=(%s); operands=(%s); break ;;\n", command.name, strings.Join(flags, " "), operands)
	}
	return fmt.Sprintf(sh.script, strings.Join(names, " "), branches.String())
}

// choice returns an element of one of the script's arrays.
func (sh shell) choice(word, help string) string {
	if sh.describes {
		word += ":" + help
	}
	return printable.ShellQuote(word)
}
