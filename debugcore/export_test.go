package debugcore

import (
	"encoding/json"

	"github.com/massdebug/massdebug/internal/engine/spec"
)

// WrittenDown is an option that replaces the declarations so far with what is read back from JSON.
func WrittenDown() Option {
	return Option{func(c *config) error {
		text, err := json.Marshal(c.spec)
		if err != nil {
			return err
		}
		c.spec = spec.Spec{}
		return json.Unmarshal(text, &c.spec)
	}}
}
