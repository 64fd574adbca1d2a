package types

import "reflect"

// isLinkType reports whether a type is the ECS's entity type, or is defined from it, as in `type Target ecs.Entity`.
//
// Reflection does not say what a type was defined from, only that two types have the same fields. That is proof only
// if one of those is private, since no other package can declare it.
func isLinkType(t, entity reflect.Type) bool {
	if t == entity {
		return true
	}
	if t.Kind() != reflect.Struct || entity.Kind() != reflect.Struct || !t.ConvertibleTo(entity) {
		return false
	}
	for f := range entity.Fields() {
		if !f.IsExported() {
			return true
		}
	}
	return false
}
