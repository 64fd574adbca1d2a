// Package debugcore is a read-only debugger for an ECS world. Between ticks it counts entities,
// draws debug shapes and puts live values over entities, without allocating.
//
// To record a run and serve the panel in one call, use massdebug.Start, which takes this package's options.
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
//   - one entity: [Debugger.Inspect], or [Debugger.Show] to go by its name and choose fields;
//   - where the entities are: [Debugger.Bulk], [Debugger.Density];
//   - resources and archetypes: [Debugger.Resources], [Debugger.Archetypes];
//   - from another goroutine: [Debugger.Do], while your loop calls [Debugger.Tick].
//
// To hunt a bug:
//   - by value: [Debugger.Find], [Debugger.Select], [Debugger.Summarize], [Debugger.WriteCSV];
//   - as soon as it happens: [Debugger.AddTripwire];
//   - by system: [Debugger.BeginSystem] and [Debugger.Systems];
//   - between two runs: [Debugger.Fingerprint], [Diff] and [WithComparison];
//   - back in time: package record, which returns a Debugger for any past tick.
//
// Most programs need no more. To build on the debugger:
//   - a viewer, as package panel is: [Viewer], [Registry], [Debugger.Group], [Debugger.Grid], [Debugger.Measure],
//     [Debugger.Costs], [Debugger.ServeViewers];
//   - a scheduler's adapter: [WithControls], [WithTripHandler], [Debugger.DeclareSystem], [Debugger.BeginBetweenTicks];
//   - another ECS's adapter: [AttachStorage].
//
// # Goroutines
//
// Call a Debugger on the goroutine that owns its world, while the world is not changing. Calling it
// inside your own open query is fine. Any goroutine may call Name, Do, Done, Close, Recording, Moment and
// the methods of a [Registry] or a [Viewer]. Layers run on the debugger's worker goroutines.
//
// # Memory
//
// A frame belongs to the debugger, and is valid until the next call of the method that returned
// it. Other results belong to the caller, unless the method says otherwise.
//
// Once their buffers have grown, frames, stats and Find allocate nothing, except:
//   - to read a map or a number of math/big, and in the first pass over large values that are shared;
//   - for a new type, enum value, guess or warning, and for a panic;
//   - in a layer on a past tick, for a component that was not recorded as Go lays it out;
//   - on Arche, for a link with a handle that the world has not issued since its last Reset;
//   - rarely, when the Go runtime parks a worker.
//
// A frame's buffers are freed after 64 frames in a row that needed under a quarter of them. All buffers are
// freed by Close, and when a world of over 20,000 entities has shrunk to a quarter. The buffers of viewers are
// freed 10 seconds after their last request.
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
