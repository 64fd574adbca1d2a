package snapshot

import (
	"errors"
	"fmt"

	"github.com/massdebug/massdebug/internal/engine/spec"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// declare resolves the spec. Enums go first, since they change the types that all else refers to.
func (s *Schema) declare(position PositionFunc) error {
	for _, implied := range []bool{false, true} {
		for _, enum := range s.Spec.Enums {
			if enum.Implied != implied {
				continue
			}
			if err := s.declareEnum(enum); err != nil && s.Catalog.Recording == nil {
				return fmt.Errorf("enum: %w", err)
			}
		}
	}
	if err := s.declarePosition(position); err != nil {
		return fmt.Errorf("position: %w", err)
	}
	if err := s.declareUID(); err != nil {
		return fmt.Errorf("UID: %w", err)
	}
	if s.Spec.Anchor != "" {
		var err error
		if s.Anchor, err = resolve(s, s.Spec.Anchor, s.NewLink); err != nil {
			return fmt.Errorf("anchor: %w", err)
		}
	}
	return s.declareRowsAndLayers()
}

func (s *Schema) declareEnum(enum spec.Enum) error {
	f, err := s.Field(enum.Path)
	switch {
	case enum.Implied && (err != nil || f.Enum() != nil || !f.Followed().Type.IsInteger()):
		return nil // if the path is wrong, its states will say so
	case err != nil:
		return WithAdvice(err)
	}
	named, err := f.Component.Type.WithEnum(f.Path, enum.Names)
	if err != nil {
		return fmt.Errorf("%s cannot have enum names: %w", f, err)
	}
	f.Component.Type = named
	return nil
}

func (s *Schema) declarePosition(compute PositionFunc) (err error) {
	switch position := s.Spec.Position; {
	case position.Computed:
		c := s.announced[position.From]
		s.declared.Position = &Position{Component: c, compute: compute}
		if recording := s.Catalog.Recording; recording != nil {
			if s.declared.Position, err = recording.recordedPosition(c); err != nil {
				return err
			}
		}
		s.declared.Position.Name = "a function of " + c.Name
	case position.Path != "":
		if s.declared.Position, err = resolve(s, position.Path, NewPosition); err != nil {
			return err
		}
		return s.refuseResource(s.declared.Position.Component)
	}
	return nil
}

func (s *Schema) declareUID() error {
	if s.Spec.UID == "" {
		return nil
	}
	uid, err := resolve(s, s.Spec.UID, NewNumber)
	if err != nil {
		return err
	}
	if !uid.Type.IsInteger() {
		return fmt.Errorf("%s is a %s, not an integer", uid, uid.Type)
	}
	s.declared.UID = uid
	return s.refuseResource(uid.Component)
}

func (s *Schema) refuseResource(c *Component) error {
	if s.wasResource(c) {
		return fmt.Errorf("%s is a resource, not a component", c.Name)
	}
	return nil
}

// BasicsWith returns the declared basics, completed by guesses.
func (s *Schema) BasicsWith(guesses *spec.Guesses) (Basics, error) {
	basics := s.declared
	basics.Space = guesses.Space
	var positionErr, uidErr error
	if guesses.Position.Found {
		basics.Position, positionErr = resolveGuess(s, guesses.Position, NewPosition)
	}
	if guesses.UID.Found {
		basics.UID, uidErr = resolveGuess(s, guesses.UID, NewNumber)
	}
	return basics, errors.Join(positionErr, uidErr)
}

func resolveGuess[T any](s *Schema, guess spec.Field, reader func(Field) (*T, error)) (*T, error) {
	c := s.Components[guess.Component]
	path, err := types.Resolve(c.Type, guess.Path)
	if err != nil {
		return nil, err
	}
	return reader(Field{c, path})
}

// resolve finds a declared field, and makes a reader of it.
func resolve[T any](s *Schema, path string, reader func(Field) (*T, error)) (*T, error) {
	f, err := s.Field(path)
	if err != nil {
		return nil, WithAdvice(err)
	}
	return reader(f)
}

// WithAdvice adds to an error how to name a type that is still to come, if that may be the cause.
func WithAdvice(err error) error {
	if errors.Is(err, ErrNotRegistered) {
		return fmt.Errorf("%w (WithComponents announces a type that is registered later)", err)
	}
	return err
}
