// Package debugcore is a read-only debugger for an ECS world. Between ticks it counts entities,
// draws debug shapes and puts live values over entities, without allocating.
//
// To start:
//   - [Attach] an Arche world, and [Debugger.Close] the debugger when done.
//   - [Debugger.Describe] says what was guessed. [WithPosition], [WithUID], [WithDimensions],
//     [WithUpAxis] and [WithUnit] override it.
//
// To teach it your world:
//   - rows of the stats table: [WithCategories], [WithStates], [WithPoolSource];
//   - shapes: [WithLayers], with [Circle], [Arrow], [Sector], [Label], [Link] or [Draw1];
//   - names for a plain integer's values: [WithEnum];
//   - what it may read of a library's objects, or beside a mutex: [WithOpen], [WithClosed].
//
// To look:
//   - counts: [Debugger.CollectStats] and [WriteStats];
//   - shapes: [Debugger.DrawWorld]; values over entities: [Debugger.DrawTextOverlays];
//   - one entity: [Debugger.Inspect]; the rest: [Debugger.Resources], [Debugger.Archetypes];
//   - from a browser or another goroutine: call [Debugger.Tick] in your loop.
//
// To hunt:
//   - by value: [Debugger.Find], [Debugger.Select], [Debugger.Summarize], [Debugger.AddTripwire];
//   - by system: [Debugger.BeginSystem] and [Debugger.Systems];
//   - between two runs: [Debugger.Fingerprint], [Diff] and [WithComparison];
//   - back in time: package record, whose past ticks are Debuggers too.
//
// # Goroutines
//
// Call a Debugger on the goroutine that owns its world, while the world is not changing; inside
// your own open query is fine. Only Name, Do, Done and Close, and a [Registry], are for any
// goroutine. Layers run on the debugger's workers.
//
// # Memory
//
// A frame belongs to the debugger, and is valid until the next call of the method that returned
// it. Other results are the caller's unless their method says otherwise.
//
// Every method of a nil *Debugger does nothing, so a release build can simply not attach one.
//
// # Names
//
// A component is named as in Go, with its package if that is needed: "Health", "rpg.Health". A
// field path goes on from there by Go's rules: "Route.Points[2].X". Letter case does not matter,
// nor a leading F. Resources are named in the same way, and every entity has them. For a value
// that only some entities share, give them a component that embeds a pointer to it.
package debugcore
