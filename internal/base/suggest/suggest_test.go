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

func TestIsTypo(t *testing.T) {
	for _, pair := range [][2]string{{"Expird", "Expired"}, {"angri", "Angry"}, {"Idel", "Idle"}, {"Sleepping", "Sleeping"}} {
		assert.True(t, IsTypo(pair[0], pair[1]), pair)
	}
	for _, pair := range [][2]string{
		{"Idle", "idle"}, {"Walking", "Talking"}, {"Left", "Lift"}, {"Phase1", "Phase2"}, {"TeamA", "TeamB"}, {"Armed", "Unarmed"}, {"", "a"},
	} {
		assert.False(t, IsTypo(pair[0], pair[1]), pair)
	}
}
