package parse

import (
	"errors"
	"strconv"
	"strings"

	"github.com/massdebug/massdebug/debugcore"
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

// Subject tidies the name of an entity or a resource, so that a UID may be written as #1,053.
func Subject(text string) string { return ungroup(strings.TrimPrefix(strings.TrimSpace(text), "#")) }
