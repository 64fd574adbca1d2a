package types

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestModuleOf(t *testing.T) {
	listed := buildModules{all: []string{"game", "a.org/lib", "a.org/lib/contrib"}}
	for pkg, want := range map[string]string{
		"game_test": "game", "game/ai": "game", "gamepad": "gamepad", "a.org/lib/x": "a.org/lib", "a.org/lib/contrib/y": "a.org/lib/contrib", "image": "",
		"html/template": "", "b.org/model/parts": "b.org/model",
	} {
		assert.Equal(t, want, listed.moduleOf(pkg), pkg)
	}
	inATest := buildModules{all: []string{"game"}}
	for pkg, want := range map[string]string{
		"game/ai": "game", "github.com/a/bees/res": "github.com/a/bees", "a.org/lib/x": "a.org/lib", "model/parts": "model", "log": "", "": "",
	} {
		assert.Equal(t, want, inATest.moduleOf(pkg), pkg)
	}
}
