package debugcore_test

import (
	"io"
	"math/big"
	"testing"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/mlange-42/arche/generic"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
)

func TestOnlyValuesThatWereCutAreSaidToBe(t *testing.T) {
	type speech struct{ Lines []string }
	type fortune struct{ Coins *big.Int }
	world := new(arche.NewWorld())
	people := generic.NewMap2[speech, fortune](world)
	people.NewWith(&speech{[]string{"well…"}}, &fortune{new(big.Int).Lsh(big.NewInt(1), 1<<20)})
	d := attach(t, world)

	for column, isCut := range map[string]bool{"speech.Lines": false, "fortune.Coins": true} {
		table, err := d.WriteCSV(io.Discard, debugcore.Query{Columns: []string{column}, Limit: 1})
		require.NoError(t, err)
		assert.Equal(t, isCut, table.LeftOut != "", "CSV of %s: %q", column, table.LeftOut)
		shown, err := d.Show("1", 10, column)
		require.NoError(t, err)
		assert.Equal(t, isCut, shown.LeftOut != "", "Show of %s: %q", column, shown.LeftOut)
	}
}
