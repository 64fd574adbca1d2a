// Package battle is a ready-made debugging vocabulary for a battle simulation: its components
// (fragments), 13 categories, 25 stats rows and 19 layers. It uses only the public API of
// debugcore, so it is also a full-size example of declaring a vocabulary of your own.
//
//   - To debug a world made of these fragments, pass [Vocabulary] to debugcore.Attach.
//   - To name the rows in Simplified Chinese, pass [Chinese] too.
//   - To put an entity in a category, give it a tag such as [AgentTag], or [HostTag] and a config.
//   - To mark it active and not pooled, set [FlagActivated], or clear [Hosting.Pooled] on a host.
//   - To report pool churn, pass debugcore.WithPoolSource a function that knows the rows' keys.
//
// Lengths are in centimetres, times in seconds and angles in radians. X is forward, Y right and
// Z up.
//
// Fragments are plain data that the world owns. The options hold no state: any goroutine may create
// them, and any number of debuggers may share them.
//
// # Categories and rows
//
// Agent, Projectile, Loot, FxEntity, Obstacle and Debuff each have a tag of that name, such as [AgentTag]. The first
// four are active if they have [FlagActivated], and the other two always are.
//
// Host.Actor, Host.Fx, Host.Sound, Host.Projectile, Host.Agent and Host.Loot have [HostTag] and a config of that name,
// such as [ActorConfig]. Host.FxCPU is an Fx host with [CPUInterpolationTag]. They also answer to ActorHost, FxCPUHost
// and so on. A host's row sums [Hosting.Hosted] over its active hosts.
//
// Twelve more rows are not categories. Eleven count the active agents with each state flag, such as
// AgentState.Sleeping. AudioComponent is there only with a pool source: its Active is what the sound hosts hold, and
// its Pooled is what the source reports as idle.
//
// The panel offers each category its own fragments for overlays, but any fragment can be watched and searched. The
// fields of a shared fragment resolve like any other, as in PhysicsShared.ColliderMult. An overlay starts at the top
// of the entity's collider.
//
// # Layers
//
// A layer draws for the entities that have the fragments that it needs, and in dark grey for those that are pooled.
// The layers marked * are on by default.
//
//	layer                needs                    draws
//	AgentCollider *      Collider                 a red capsule, silver while asleep
//	AgentPBDInflated     Collider, PhysicsShared  the same in cyan, with the radius times ColliderMult
//	AgentOrientation *   Rotating                 80 cm arrows: forward red, right green, up blue
//	AgentGather          Gather                   two green circles, and cyan lines to Gathering's targets
//	AgentTrace           Trace, Rotating          a yellow sector; Tracing's target in orange, dim once lost
//	AgentMove            Moving                   half a second of velocity: desired yellow, current white
//	AgentAvoidance       Avoidance                a purple circle
//	AgentLODColor        Visualizing              a sphere: green, cyan, yellow, orange or red for levels 0 to 4
//	AgentUniqueID                                 "A#<uid>"
//	ProjRadius *         ProjectileParams         a yellow sphere
//	ProjVelocityArrow *  a projectile's velocity  a yellow arrow, a tenth of a second long
//	ProjTrajectory       ProjectileRuntime        a cyan line from From to To
//	ProjTarget           ProjectileRuntime        an orange sphere on the target, or a silver one on To if it is lost
//	ProjStateText        ProjectileRuntime        "P#<uid> <state>", and "pool(<seconds left>)" when pooled
//	LootPickupRadius *   LootParams               a green sphere
//	LootCollisionRadius  LootParams               an orange sphere
//	LootStateText        LootRuntime              the state, in yellow, green, cyan, blue or red by its order
//	LootCollectorLink    LootRuntime              a cyan line to the collector
//	LootTrajectory       LootRuntime              LootGatherPath in cyan while collected, else LootSpawnPath in yellow
package battle
