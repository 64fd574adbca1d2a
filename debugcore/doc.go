// Package debugcore is a read-only debugger for an ECS world. Between ticks it counts entities,
// draws debug shapes and puts live values over entities, without allocating.
//
// To start:
//   - [Attach] an Arche world, and [Debugger.Close] the debugger when done.
//   - [Debugger.Describe] says what the debugger guessed. [WithPosition], [WithUID],
//     [WithDimensions], [WithUpAxis] and [WithUnit] override the guesses.
//
// To describe your world to the debugger:
//   - rows of the stats table: [WithCategories], [WithStates], [WithPoolSource];
//   - shapes: [WithLayers], with [Circle], [Arrow], [Sector], [Label], [Link] or [Draw1];
//   - names for the values of a plain integer: [WithEnum];
//   - whether a library's objects, or fields next to a mutex, may be read: [WithOpen], [WithClosed].
//
// To look at the world:
//   - counts: [Debugger.CollectStats] and [WriteStats];
//   - shapes: [Debugger.DrawWorld];
//   - values over entities: [Debugger.DrawTextOverlays];
//   - one entity: [Debugger.Inspect];
//   - resources and archetypes: [Debugger.Resources], [Debugger.Archetypes];
//   - from a browser or another goroutine: call [Debugger.Tick] in your loop;
//   - from a viewer of your own, as package panel does: [Viewer], [Debugger.Group], [Debugger.Grid], [Debugger.Costs].
//
// To hunt a bug:
//   - by value: [Debugger.Find], [Debugger.Select], [Debugger.Summarize], [Debugger.AddTripwire];
//   - by system: [Debugger.BeginSystem] and [Debugger.Systems];
//   - between two runs: [Debugger.Fingerprint], [Diff] and [WithComparison];
//   - back in time: package record, which returns a Debugger for any past tick.
//
// # Goroutines
//
// Call a Debugger on the goroutine that owns its world, while the world is not changing. Calling it
// inside your own open query is fine. The exceptions are Name, Do, Done, Close and the methods of a
// [Registry] or a [Viewer], which any goroutine may call. Layers run on the debugger's worker goroutines.
//
// # Memory
//
// A frame belongs to the debugger, and is valid until the next call of the method that returned
// it. Other results belong to the caller, unless the method says otherwise.
//
// Every method of a nil *Debugger does nothing, so a release build can simply not attach one.
//
// # Names
//
// A component is named by its Go type, with the package if that is needed: "Health", "rpg.Health". A
// field path continues in Go's syntax: "Route.Points[2].X". Letter case is ignored, and so is a
// leading F. Resources are named in the same way, and can be read as if every entity had them. To
// share a value among only some entities, give them a component that embeds a pointer to the value.
//
// A fragment is a component or a resource, and a property is one of its fields. The host is your
// program, which runs the simulation.
package debugcore
