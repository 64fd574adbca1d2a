package suggest

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNearest(t *testing.T) {
	names := []string{"Health", "HealthBar", "Team", "Locating", "Rotating", "X", "Health"}
	for name, want := range map[string][]string{
		"Helth":                       {"Health"},
		"health":                      {"Health", "HealthBar"},
		"Taem":                        {"Team"},
		"Location":                    {"Locating"},
		"Q":                           nil,
		"Inventory":                   nil,
		"":                            nil,
		strings.Repeat("Health", 100): nil,
	} {
		assert.Equal(t, want, Nearest(name, names), name)
	}
	assert.Equal(t, []string{"ab1", "ab2", "ab3"}, Nearest("ab", []string{"ab4", "ab3", "ab2", "ab1"}))
}

func TestHint(t *testing.T) {
	assert.Empty(t, Hint("Mana", []string{"Health"}))
	assert.Equal(t, `; did you mean "Health"?`, Hint("Helth", []string{"Health"}))
	assert.Equal(t, `; did you mean "ab1", "ab2" or "ab3"?`, Hint("ab", []string{"ab1", "ab2", "ab3"}))
}
