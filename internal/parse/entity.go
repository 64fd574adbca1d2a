package parse

import (
	"errors"
	"strconv"
	"strings"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
)

// Entity reads "index.generation".
func Entity(text string) (debugcore.Entity, error) {
	first, second, _ := strings.Cut(strings.TrimSpace(text), ".")
	index, indexErr := strconv.ParseUint(first, 10, 32)
	generation, generationErr := strconv.ParseUint(second, 10, 32)
	if indexErr != nil || generationErr != nil {
		return debugcore.Entity{}, errors.New("want index.generation, such as 12.0")
	}
	return debugcore.Entity{Index: uint32(index), Generation: uint32(generation)}, nil
}

// UID parses a UID, either as the panel shows it, such as #1,053, or in plain digits.
func UID(text string) (drawq.UID, error) {
	digits := strings.TrimPrefix(strings.TrimSpace(text), "#")
	return drawq.ParseUID(ungroup(digits))
}
