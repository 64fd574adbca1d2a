// Package examples holds whole programs that use the debugger, one in each directory:
//
//   - flock: a 2D Arche simulation, with categories, layers, a picture and the panel.
//   - arche-model: one system, with a tripwire that pauses the model.
//   - ark: finding and inspecting a broken entity in an Ark world.
//   - ark-tools: one system, with a tripwire that names the system to blame.
//   - couriers: five planted bugs, and a recording to find them in.
//   - sink: a renderer of your own.
//   - ebitengine: a game that draws the debugger's shapes over its screen. It is a module of its own.
//
// It exports nothing.
package examples
