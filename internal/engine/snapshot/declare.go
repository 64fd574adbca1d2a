package snapshot

import (
	"errors"
	"fmt"
	"slices"

	"github.com/massdebug/massdebug/internal/base/usage"
	"github.com/massdebug/massdebug/internal/engine/spec"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// declare resolves the spec. Enums go first, since they change the types that everything else refers
// to. Among the enums, explicit names go before implied names, which must not replace them.
func (s *Schema) declare(positions []PositionFunc) error {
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
	if err := s.declarePositions(positions); err != nil {
		return usage.Errorf("position: %w", err)
	}
	if err := s.declareUID(); err != nil {
		return usage.Errorf("UID: %w", err)
	}
	if s.Spec.Anchor != "" {
		anchor, err := resolve(s, s.Spec.Anchor, s.NewLink)
		if err != nil {
			return fmt.Errorf("anchor: %w", err)
		}
		s.Anchor = anchor
	}
	return s.declareRowsAndLayers()
}

func (s *Schema) declareEnum(enum spec.Enum) error {
	f, err := s.Field(enum.Path)
	switch {
	case enum.Implied && (err != nil || f.Enum() != nil || !f.Followed().Type.IsInteger()):
		return nil // a wrong path is reported later, for the states that implied the names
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

// declarePositions resolves the declared positions. For a recording, functions is empty.
func (s *Schema) declarePositions(functions []PositionFunc) error {
	for i, declared := range s.Spec.Positions() {
		p, err := s.newPosition(declared)
		if err != nil {
			return err
		}
		if i < len(functions) {
			p.compute = functions[i]
		}
		s.positions = append(s.positions, p)
	}
	s.declared.Position = linkPositions(s.positions, s.Spec.Space.Origin)
	return nil
}

func (s *Schema) newPosition(declared spec.Position) (*Position, error) {
	if !declared.Computed {
		p, err := resolve(s, declared.Path, NewPosition)
		if err != nil {
			return nil, err
		}
		return p, s.refuseResource(p.Component)
	}
	c := s.announced[declared.From]
	p := &Position{Component: c}
	if recording := s.Catalog.Recording; recording != nil {
		recorded, err := recording.recordedPosition(c)
		if err != nil {
			return nil, err
		}
		p = recorded
	}
	p.Name = "a function of " + c.Name
	p.Computed = true
	return p, nil
}

// DeclaredPosition returns the head of the list of declared positions, or nil if there are none.
func (s *Schema) DeclaredPosition() *Position { return s.declared.Position }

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
	basics.Warnings = guesses.Warnings
	var err error
	if guesses.Position.Found {
		basics.Position, err = s.positionsWith(guesses)
		if err != nil {
			return basics, err
		}
	}
	if guesses.UID.Found {
		basics.UID, err = resolveGuess(s, guesses.UID, NewNumber)
	}
	return basics, err
}

// positionsWith returns a list of the best guess, then the declared extra positions, and then the
// other guesses.
func (s *Schema) positionsWith(guesses *spec.Guesses) (*Position, error) {
	var guessed []*Position
	for _, guess := range append([]spec.Field{guesses.Position}, guesses.OtherPositions[:]...) {
		if guess.Found {
			p, err := resolveGuess(s, guess, NewPosition)
			if err != nil {
				return nil, err
			}
			guessed = append(guessed, p)
		}
	}
	return linkPositions(slices.Insert(guessed, 1, s.positions...), s.Spec.Space.Origin), nil
}

// resolveGuess is like resolve, for a guessed field.
func resolveGuess[T any](s *Schema, guess spec.Field, convert func(Field) (*T, error)) (*T, error) {
	c := s.Components[guess.Component]
	path, err := types.Resolve(c.Type, guess.Path)
	if err != nil {
		return nil, err
	}
	return convert(Field{c, path})
}

// resolve finds a declared field, and converts it to a Number, a Position or a Link.
func resolve[T any](s *Schema, path string, convert func(Field) (*T, error)) (*T, error) {
	f, err := s.Field(path)
	if err != nil {
		return nil, WithAdvice(err)
	}
	return convert(f)
}

// WithAdvice adds a hint to an [ErrNotRegistered] error, on how to name a type that the world will
// register later. It returns any other error unchanged, and so also a recording's.
func WithAdvice(err error) error {
	_, recorded := errors.AsType[notRecorded](err)
	if errors.Is(err, ErrNotRegistered) && !recorded {
		return fmt.Errorf("%w (WithComponents announces a type that is registered later)", err)
	}
	return err
}
