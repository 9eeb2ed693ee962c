package machine

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
)

var errNoAPI = refusal{http.StatusServiceUnavailable, "the API is not answering"}

// issueToken replaces any earlier token for the same host.
func issueToken(s *State, a argument) error {
	if !s.Ready || s.Unit != Controller {
		return errNoAPI
	}
	token := Token{Host: a.name, Role: a.Role, Run: a.run, Expires: s.Now().Add(a.Lifetime)}
	token.Secret = fmt.Sprintf("%s.%s.%d", a.run, a.name, s.Revision)
	s.Tokens = append(withoutToken(s.Tokens, a.name), token)
	return nil
}

func revokeToken(s *State, a argument) error {
	s.Tokens = withoutToken(s.Tokens, a.name)
	return nil
}

func withoutToken(tokens []Token, host string) []Token {
	return slices.DeleteFunc(tokens, func(t Token) bool { return t.Host == host })
}

// Admits returns the valid token with this secret.
func (s State) Admits(secret string) (Token, bool) {
	for _, token := range s.ValidTokens() {
		if token.Secret == secret {
			return token, true
		}
	}
	return Token{}, false
}

// admit is the API's side of a join. A controller is a member from here on, even if it never comes up.
func (m *Machine) admit(w http.ResponseWriter, r *http.Request) {
	var call Call
	if err := json.NewDecoder(r.Body).Decode(&call); err != nil {
		reply(w, nil, refusal{http.StatusBadRequest, err.Error()})
		return
	}
	_, err := m.update(func(s *State) error {
		token, valid := s.Admits(call.Token)
		switch {
		case !s.Ready:
			return errNoAPI
		case !valid:
			return refusal{http.StatusUnauthorized, "the join token is not valid"}
		case token.Role == Controller && !slices.Contains(s.Members, token.Host):
			s.Members = append(s.Members, token.Host)
		}
		return nil
	})
	reply(w, struct{}{}, err)
}
