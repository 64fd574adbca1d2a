// Package arkdebug attaches the debugger to a world of the Ark ECS. Only programs that import it
// compile Ark.
//
//   - To debug a world, call [Attach]. The result is the same [debugcore.Debugger] as for Arche.
//   - To debug one in a test, pass [Storage] to debugtest.AttachStorage.
//
// Call both on the goroutine that owns the world. They keep the world's pointer and never change it.
//
// Ark cannot say safely whether an arbitrary handle is alive. So a pass that follows a link to one of the very highest
// indices, or to a dead entity above them all, reads the entities once to find a live one that is at least as high.
package arkdebug

import (
	"errors"

	ark "github.com/mlange-42/ark/ecs"

	"github.com/massdebug/massdebug/debugcore"
)

// Attach is [debugcore.Attach] for an Ark world.
func Attach(world *ark.World, options ...debugcore.Option) (*debugcore.Debugger, error) {
	if world == nil {
		return nil, errors.New("arkdebug: the world is nil: pass the result of ecs.NewWorld")
	}
	return debugcore.AttachStorage(Storage(world), options...)
}
