package panel

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/record"
)

func TestShowReadsTheRunThatANameHas(t *testing.T) {
	o := newOrchard(t, record.Options{})
	o.run(1, 2, 9, 1, 2)
	server := serveFile(t, o.save(t), 2)
	type answer struct {
		Tick string
		Show debugcore.Shown
	}
	assert.Equal(t, "weather.Wind: 2", fetch[answer](t, server, "GET /api/show?of=weather&field=Wind").Show.String())
	got := fetch[answer](t, server, fmt.Sprint("GET /api/show?field=position.X&of=", uint64(firstSerial), "+in+run+1"))
	assert.Equal(t, []string{"9", "9"}, []string{got.Tick, got.Show.Entities[0].Components[0].Text})
	refused(t, server, "GET /api/show?of=7", 404, "#7")
}
