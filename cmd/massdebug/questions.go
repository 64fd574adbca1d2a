package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/massdebug/massdebug/internal/query"
	"github.com/massdebug/massdebug/record"
)

// errCheckFailed only selects the exit code. It is not reported, since the answer has been printed.
var errCheckFailed = errors.New("the check failed")

// questionCommands returns a command for each question of package query.
func questionCommands() []*command {
	var list []*command
	for _, question := range query.Questions {
		list = append(list, commandFor(question))
	}
	return list
}

func commandFor(question *query.Question) *command {
	operands := []string{cmp.Or(question.File, "FILE")}
	for _, value := range question.NewRequest(query.Command).Operands() {
		operands = append(operands, value.Operand)
	}
	return &command{
		name:     question.Name,
		operands: strings.Join(operands, " "),
		summary:  question.Summary,
		about:    question.About,
		examples: question.Examples,
		declare: func(c *call) (*query.Params, func([]string) error) {
			request := question.NewRequest(query.Command)
			if question.Reads != query.Index {
				c.declareFields(request.Params)
				c.declareSource(request.Params)
			}
			asJSON := request.Switch(query.Param{Flag: "json", Help: ": print one JSON object"})
			return request.Params, func(files []string) error {
				request.File = files[0]
				answer, err := c.ask(question, request, files[0])
				c.warnOfSource(err)
				if err != nil {
					return err
				}
				return c.report(answer, *asJSON)
			}
		},
	}
}

// ask answers a request about a file.
func (c *call) ask(question *query.Question, request *query.Request, path string) (query.Answer, error) {
	if question.Reads == query.OneTick {
		recording, err := c.open(path, request.Moment.Run)
		if err != nil {
			return nil, err
		}
		return readMoment(c, question.Activity, recording, request.Moment, request.AskWorld)
	}
	recording, err := c.open(path, request.Range.Run)
	if err != nil {
		return nil, err
	}
	openOther := func(path string, run int) (*record.Recording, error) { return c.open(path, run) }
	if err := request.OpenOthers(openOther); err != nil {
		return nil, err
	}
	return await(c, question.Activity, func(p *progress) (query.Answer, error) {
		return request.AskRecording(c.ctx, recording.WithProgress(p.set))
	})
}

// report prints an answer and its warning. It returns errCheckFailed for an answer that fails.
func (c *call) report(answer query.Answer, asJSON bool) error {
	if warner, ok := answer.(query.Warner); ok && warner.Warning() != "" {
		c.warn("%s", warner.Warning())
	}
	err := c.print(answer, asJSON)
	// The exit code must report the failure even if a reader such as head closed the pipe early.
	checker, ok := answer.(query.Checker)
	if ok && checker.Failed() && (err == nil || isClosedPipe(err)) {
		return errCheckFailed
	}
	return err
}

func (c *call) print(answer query.Answer, asJSON bool) error {
	if text, ok := answer.(fmt.Stringer); ok && !asJSON {
		return c.println(text.String()) // fmt would copy it twice, and a series may be long
	}
	if !asJSON {
		return c.println(fmt.Sprint(answer))
	}
	if series, ok := answer.(record.Series); ok {
		return c.printCompact(series)
	}
	encoder := json.NewEncoder(c.stdout)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(answer)
}

// printCompact prints JSON on one line. It is for a long answer, which an encoder would copy twice in order to indent it.
func (c *call) printCompact(answer json.Marshaler) error {
	data, err := answer.MarshalJSON()
	if err != nil {
		return err
	}
	if _, err := c.stdout.Write(data); err != nil {
		return err
	}
	return c.println("")
}
