package battle

import (
	"reflect"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
)

// The stats row keys that are used in more than one place.
const (
	agentKey       = "Agent"
	projectileKey  = "Projectile"
	lootKey        = "Loot"
	soundHostKey   = "Host.Sound"
	audioKey       = "AudioComponent"
	stateKeyPrefix = "AgentState."
)

// Vocabulary declares the battle's space, categories, stats rows and layers. The position is Locating.Location, and
// the UID is Determinism.UniqueID. It registers nothing with the world. The world may register the fragments later,
// and may have other types with the same names.
func Vocabulary() debugcore.Option {
	return debugcore.Options(
		debugcore.WithComponents(components()...),
		debugcore.WithPosition(typeName[Locating]()+".Location"),
		debugcore.WithUID(typeName[Determinism]()+".UniqueID"),
		debugcore.WithDimensions(3),
		debugcore.WithUpAxis(drawq.ZUp),
		debugcore.WithLeftHanded(),
		debugcore.WithUnit(100),
		debugcore.WithAnchor(typeName[HostHierarchy]()+".AttachmentEntity"),
		debugcore.WithHeadHeight(headHeight),

		debugcore.WithCategories(entityCategories()...),
		debugcore.WithStates(states()...),
		debugcore.WithCategories(hostCategories()...),
		debugcore.WithObjectPool(debugcore.ObjectPool{
			Key:         audioKey,
			DisplayName: "Audio Component",
			HeldBy:      soundHostKey,
		}),

		debugcore.WithLayers(agentLayers()...),
		debugcore.WithLayers(projectileLayers()...),
		debugcore.WithLayers(lootLayers()...),
	)
}

// Chinese names the rows and categories of [Vocabulary] in Simplified Chinese. Keys stay the same.
func Chinese() debugcore.Option {
	names := map[string]string{
		agentKey: "战斗单位", projectileKey: "弹丸", lootKey: "战利品",
		"FxEntity": "特效实体", "Obstacle": "障碍物", "Debuff": "减益效果",
		"Host.Actor": "场景对象宿主", "Host.Fx": "特效宿主", "Host.FxCPU": "特效宿主（CPU）", soundHostKey: "音效宿主",
		"Host.Projectile": "弹丸宿主", "Host.Agent": "战斗单位宿主", "Host.Loot": "战利品宿主",
		audioKey: "音频组件",
	}
	for _, state := range agentStates {
		names[stateKeyPrefix+state.name] = state.chinese
	}
	return debugcore.WithDisplayNames(names)
}

// typeName returns the qualified name of a type of this package.
func typeName[T any]() string { return qualifiedName(reflect.TypeFor[T]()) }

// typeNames returns the qualified name of each value's type.
func typeNames(values ...any) []string {
	list := make([]string, len(values))
	for i, value := range values {
		list[i] = qualifiedName(reflect.TypeOf(value))
	}
	return list
}

// qualifiedName prefixes a type's name with its full import path, since a user's own package may
// also be called battle.
func qualifiedName(t reflect.Type) string { return t.PkgPath() + "." + t.Name() }
