package record

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"

	ark "github.com/mlange-42/ark/ecs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/arkdebug"
	"github.com/massdebug/massdebug/debugcore"
)

// Every secret has the letters of the marker, and a number that is secret has them as its bytes.
const (
	marker       = "zqxj"
	secretNumber = 0x6a78717a
)

type (
	Account struct {
		ID       int64
		Position struct{ X, Y float64 }
		Password string
		Recovery string
		PIN      uint32
		Plan     plan
		Tier     uint8
	}
	Keys struct{ API string }
	// Login reaches what is secret in every way that a value can.
	Login struct {
		Visits  int
		Pointer *Account
		Keys    *Keys
		Copy    Account
		Array   [2]Account
		List    []Account
		ByName  map[string]*Account
		ByKeys  map[Keys]int
		Boxed   []any
	}
	plan uint8
)

func (plan) String() string { return marker + "-plan" }

// bank is a world whose accounts look like its UIDs and its positions.
type bank struct {
	t     *testing.T
	world *ark.World
	keys  *Keys
}

func newBank(t *testing.T) *bank {
	b := &bank{t: t, world: ark.NewWorld(), keys: &Keys{marker + "-api-key-that-is-long"}}
	ark.AddResource(b.world, b.keys)
	customers := ark.NewMap2[Account, Login](b.world)
	for i := range 20 {
		a := Account{ID: int64(100 + i), Password: marker, Recovery: marker + "-phrase-that-is-long", PIN: secretNumber}
		a.Position.X = float64(i)
		customers.NewEntity(&a, &Login{
			Visits: i, Pointer: &a, Keys: b.keys, Copy: a, Array: [2]Account{a, a}, List: []Account{a},
			ByName: map[string]*Account{"a": &a}, ByKeys: map[Keys]int{*b.keys: 1}, Boxed: []any{a, &a, *b.keys, []*Keys{b.keys}},
		})
	}
	return b
}

// record records two ticks and calls between in between. It returns the last tick, and the file's unpacked bytes.
func (b *bank) record(options Options, between func(*debugcore.Debugger), declared ...debugcore.Option) (*debugcore.Debugger, Info, []byte) {
	t := b.t
	d, err := arkdebug.Attach(b.world, declared...)
	require.NoError(t, err)
	defer d.Close()
	d.Describe() // the host makes guesses of its own
	options.Path = filepath.Join(t.TempDir(), "bank.mdrec")
	options.Log = io.Discard
	rec, err := Start(d, options)
	require.NoError(t, err)
	d.Tick()
	if between != nil {
		between(d)
	}
	d.Tick()
	require.NoError(t, rec.Close())

	r, err := Open(options.Path)
	require.NoError(t, err)
	t.Cleanup(func() { r.Close() })
	past, err := r.Last()
	require.NoError(t, err)
	file, err := os.ReadFile(options.Path)
	require.NoError(t, err)
	var unpacked []byte
	for _, raw := range splitFile(t, file) {
		unpacked = append(unpacked, raw.payload...)
	}
	return past, r.Info(), unpacked
}

func matchesIn(t *testing.T, d *debugcore.Debugger, where string) int {
	found, err := d.Find(where, 0)
	require.NoError(t, err)
	return found.Matched
}

var leavingOutSecrets = map[string]Options{"Except": {Except: []string{"Account", "keys"}}, "Only": {Only: []string{"Login"}}}

func TestWhatIsExceptedIsInNoFile(t *testing.T) {
	trip := func(d *debugcore.Debugger) {
		for name, where := range map[string]string{
			"direct":                       `Account.Password == "` + marker + `"`,
			"counted":                      `count(Login.Pointer.Password == "` + marker + `") > 0`,
			"listed":                       `any(Login.List, it.Password == "` + marker + `")`,
			`Keys.API != "` + marker + `"`: `Keys.API != "` + marker + `"`,
			"public":                       "Login.Visits == 3",
		} {
			require.NoError(t, d.AddTripwire(debugcore.Tripwire{Name: name, Where: where}))
		}
	}
	declared := []debugcore.Option{
		debugcore.WithEnum("Login.Copy.Tier", marker+"-tier"),
		debugcore.WithStates(debugcore.EnumStates("", "Account.Tier", marker+"-state")...),
		debugcore.WithStates(debugcore.State{Key: "weak", When: debugcore.Is("Account.Password", marker)}),
		debugcore.WithDisplayNames(map[string]string{"weak": marker}),
	}
	_, _, everything := newBank(t).record(Options{}, trip, declared...)
	require.Greater(t, bytes.Count(everything, []byte(marker)), 200, "the search of the bytes finds what is recorded")

	for name, options := range leavingOutSecrets {
		t.Run(name, func(t *testing.T) {
			past, info, file := newBank(t).record(options, trip, declared...)
			assert.Zero(t, bytes.Count(file, []byte(marker)))
			assert.NotContains(t, string(file), "Password")
			assert.NotContains(t, string(file), "Account.ID")
			assert.Equal(t, []string{"record.Account", "record.Keys"}, info.NotRecorded)
			assert.Empty(t, info.RecordedAnyway)
			assert.Len(t, info.Runs[0].Marks, 5)
			assert.Contains(t, info.String(), `tripwire "public": 1 matched Login.Visits == 3`)
			assert.Contains(t, info.String(), `tripwire "direct", on values that are not recorded`)
			assert.Equal(t, []string{"", ""}, []string{past.Describe().UID, past.Describe().Position})
			assert.Equal(t, 19, matchesIn(t, past, "has(Account) && Login.Visits > 0 && Login.Pointer != nil && len(Login.List) == 1"))
			_, err := past.Find("Login.Pointer.ID > 0", 0)
			require.ErrorContains(t, err, "was not among the components that were recorded")
		})
	}
}

func TestOnlyTheDeclaredFieldsOfAnExceptedTypeAreRecorded(t *testing.T) {
	for name, options := range leavingOutSecrets {
		t.Run(name, func(t *testing.T) {
			past, info, file := newBank(t).record(options, nil, debugcore.WithUID("Account.ID"), debugcore.WithPosition("Account.Position"))
			assert.Zero(t, bytes.Count(file, []byte(marker)))
			assert.Contains(t, info.String(), "not recorded: record.Account, record.Keys\n"+
				"  apart from: record.Account.ID, record.Account.Position.X, record.Account.Position.Y")
			found, err := past.Find("#107", 1)
			require.NoError(t, err)
			assert.EqualValues(t, 7, found.Entities[0].Position.X)

			past, info, file = newBank(t).record(options, nil, debugcore.WithUID("Login.Pointer.ID"))
			assert.Zero(t, bytes.Count(file, []byte(marker)))
			assert.Equal(t, []string{"some values of the type record.Account"}, info.RecordedAnyway)
			assert.Equal(t, 1, matchesIn(t, past, "#107"))
		})
	}
}

func TestANameOfAComponentAndAResourceMeansBoth(t *testing.T) {
	b := newBank(t)
	ark.AddResource(b.world, &Account{Password: marker})
	addNamesake := func(*debugcore.Debugger) {
		type Account struct{ Token string }
		ark.AddResource(b.world, &Account{marker})
	}
	ark.NewMap[Keys](b.world).NewEntity(b.keys)
	_, _, file := b.record(leavingOutSecrets["Except"], addNamesake)
	assert.Zero(t, bytes.Count(file, []byte(marker)))
}

func TestOnlyLeavesOutATypeThatIsRegisteredLater(t *testing.T) {
	type (
		Token  struct{ Text string }
		Wallet struct {
			Token *Token
			Coins float64
		}
	)
	b := newBank(t)
	token := new(Token)
	ark.AddResource(b.world, &Wallet{token, 2})
	ark.AddResource(b.world, new(float64))
	past, info, file := b.record(Options{Only: []string{"Wallet"}}, func(*debugcore.Debugger) {
		token.Text = marker
		ark.AddResource(b.world, token)
	})
	assert.Zero(t, bytes.Count(file, []byte(marker)))
	assert.Equal(t, []string{"some values of the type float64", "some values of the type record.Token"}, info.RecordedAnyway)
	assert.Equal(t, 1, matchesIn(t, past, "Wallet.Coins == 2"))
}

func TestThePreviousTickOutlastsANewTypeUnderExcept(t *testing.T) {
	b := newBank(t)
	past, _, _ := b.record(leavingOutSecrets["Except"], func(*debugcore.Debugger) { ark.ComponentID[Spot](b.world) })
	assert.Equal(t, 20, matchesIn(t, past, "Login.Visits == prev(Login.Visits)"))
}

func TestAnExceptedTypeIsNotRacedOn(t *testing.T) {
	b := newBank(t)
	d, err := arkdebug.Attach(b.world)
	require.NoError(t, err)
	defer d.Close()
	query := ark.NewFilter2[Account, Login](b.world).Query()
	query.Next()
	account, login := query.Get()
	query.Close()
	done := make(chan struct{})
	go func() {
		defer close(done)
		for range 1000 {
			for _, a := range []*Account{account, login.Pointer, &login.Copy, &login.Array[1], &login.List[0]} {
				*a = Account{ID: a.ID + 1}
			}
		}
	}()
	options := leavingOutSecrets["Except"]
	rec, err := Start(d, options)
	require.NoError(t, err)
	d.Tick()
	<-done
	assert.EqualValues(t, 1, rec.Status().Recorded)
	require.NoError(t, rec.Close())
}

func TestALiveWorldIsComparedOnlyWithWhatWasRecorded(t *testing.T) {
	for name, options := range leavingOutSecrets {
		t.Run(name, func(t *testing.T) {
			b := newBank(t)
			past, _, _ := b.record(options, nil)
			live, err := arkdebug.Attach(b.world)
			require.NoError(t, err)
			defer live.Close()
			require.Equal(t, "Account.ID", live.Describe().UID, "a guess that the recording cannot make")
			diff := func(a, b *debugcore.Debugger) debugcore.Differences {
				differences, err := debugcore.Diff(a, b, 5)
				require.NoError(t, err)
				return differences
			}
			assert.Empty(t, diff(live, past).List)
			assert.Empty(t, diff(past, live).List)
			assert.Contains(t, diff(live, past).LeftOut, "record.Account is not recorded")

			query := ark.NewFilter2[Account, Login](b.world).Query()
			query.Next()
			account, login := query.Get()
			query.Close()
			account.PIN++
			login.Copy.PIN++
			login.Visits = 9
			login.Boxed[3] = []*Keys{nil}
			changed := diff(live, past)
			assert.Equal(t, "[#2 Login.Visits: 9 != 0 #2 Login.Boxed[3][0]: <nil> != <not recorded>]", fmt.Sprint(changed.List))
			assert.Contains(t, changed.LeftOut, "Login.ByKeys is not compared, since one world leaves out its keys")
		})
	}
}

func TestALiveWorldOfAnotherBuildIsComparedByName(t *testing.T) {
	recorded := ark.NewWorld()
	{
		type Tool struct{ Uses int32 }
		type Kit struct {
			Count, Old int32
			Tools      []any
		}
		ark.AddResource(recorded, &Kit{Count: 1, Tools: []any{Tool{2}, &Tool{3}, Tool{4}}})
	}
	past, _, _ := (&bank{t: t, world: recorded}).record(Options{}, nil)

	type Tool struct{ Uses int64 }
	type Kit struct {
		Tools []any
		Count int64
	}
	world := ark.NewWorld()
	ark.AddResource(world, &Kit{Count: 1, Tools: []any{Tool{2}, &Tool{3}, Tool{5}}})
	live, err := arkdebug.Attach(world)
	require.NoError(t, err)
	defer live.Close()
	differences, err := debugcore.Diff(live, past, 5)
	require.NoError(t, err)
	assert.Equal(t, "resource Kit.Tools[2].Uses: 5 != 4\nnot compared: only B has the field Kit.Old", differences.String())
}

func TestExceptRefusesATypeThatIsNeitherRegisteredNorAnnounced(t *testing.T) {
	d, err := arkdebug.Attach(newBank(t).world)
	require.NoError(t, err)
	defer d.Close()
	path := filepath.Join(t.TempDir(), "bank.mdrec")
	_, err = Start(d, Options{Path: path, Except: []string{"Token"}})
	require.ErrorContains(t, err, "WithComponents announces")
	assert.NoFileExists(t, path)
}

func TestNothingOfALateTypeIsRecordedOnceItIsKnown(t *testing.T) {
	type (
		Token struct {
			ID    int64
			Text  string
			Bytes []byte
			Plan  plan
		}
		Wallet struct {
			Token *Token
			Boxed any
			List  []Token
		}
	)
	announced := []debugcore.Option{debugcore.WithComponents(Token{})}
	for name, c := range map[string]struct {
		options  Options
		declared []debugcore.Option
	}{
		"Except, announced": {Options{Except: []string{"Token"}}, announced},
		"Only, announced":   {Options{Only: []string{"Wallet"}}, announced},
		"Only":              {Options{Only: []string{"Wallet"}}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			b := &bank{t: t, world: ark.NewWorld()}
			wallet := new(Wallet)
			ark.AddResource(b.world, wallet)
			secret := Token{secretNumber, marker, bytes.Repeat([]byte(marker), 1<<16), 1}
			fill := func() { *wallet = Wallet{&secret, secret, []Token{secret}} }
			if c.declared != nil {
				fill() // an announced type is known before it is registered
			}
			_, _, file := b.record(c.options, func(*debugcore.Debugger) {
				fill()
				ark.NewMap[Token](b.world).NewBatch(20, &secret)
			}, c.declared...)
			assert.Zero(t, bytes.Count(file, []byte(marker)))
		})
	}
}
