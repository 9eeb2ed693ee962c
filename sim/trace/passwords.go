package trace

import (
	"regexp"
	"slices"
	"strings"
)

var (
	secretName = regexp.MustCompile(`passw(?:or)?d|passphrase|secret|token(?:[^s]|$)|credential|(?:^|[^a-z])(?:pass|key)(?:[^a-z]|$)|(?:key|auth|pass|creds|[^a-z]pwd)$`)
	// secretHints are far quicker to look for. One of them is in any match of secretName.
	secretHints = []string{"pass", "secret", "token", "cred", "key", "auth", "pwd"}
	// settingName matches what only says where a secret is, or how it is used.
	settingName = regexp.MustCompile(`(?:name|namespace|ref|file|path|dir|ttl|type|length|size|seconds)$`)
)

// namedLikeSecret says whether the name of a variable or of a Secret's key promises a secret.
func namedLikeSecret(name string) bool {
	name = strings.ToLower(name)
	hinted := slices.ContainsFunc(secretHints, func(hint string) bool { return strings.Contains(name, hint) })
	return hinted && secretName.MatchString(name) && !settingName.MatchString(name)
}

func isSwitch(value string) bool {
	return strings.EqualFold(value, "true") || strings.EqualFold(value, "false") || value == "Unknown"
}

// passwordForm is one way to write a password into a text.
type passwordForm struct {
	// hints are far quicker to look for than the pattern. One of them is in the lower case of any match.
	hints []string
	// pattern has the password as whichever of its groups takes part.
	pattern *regexp.Regexp
	// next, if set, finds where the last group has run on into the next setting.
	next *regexp.Regexp
}

var passwordForms = []passwordForm{
	// postgres://user:password@host
	{hints: []string{"@"}, pattern: regexp.MustCompile(`://[^:/\s"]*:([^/\s"]+)@`)},
	// user:password@tcp(host)/db and user:password@/db
	{hints: []string{"@"}, pattern: regexp.MustCompile(`\w:(/?[^/\s"][^\s"]*?)@(?:\w*\(|/(?:[^/]|$))`)},
	// jdbc:oracle:thin:user/password@host
	{hints: []string{"jdbc:oracle:"}, pattern: regexp.MustCompile(`jdbc:oracle:\w+:[\w.]+/([^\s"]+)@`)},
	// password=... among settings that spaces, semicolons or ampersands part
	{
		hints: []string{"passw", "pwd=", "token=", "key=", "secret="},
		pattern: regexp.MustCompile(`(?:(?i:passw(?:or)?d|[;_]\s?pwd|token|(?:api|access|account)[_-]?key|client[_-]?secret)=|\b(?i:password) = )` +
			`(?:'((?:[^'\\]|\\.)+)'|\\?"((?:[^"\\]|\\[^"])+)\\?"|\{([^}]+)\}|([^\s"'=;&\\](?:[^\s"\\]|\\[^"])*))`),
		next: regexp.MustCompile(`[;&][\w.-]+=|;[A-Z][a-z]+$|[;,]$`),
	},
	// "password": "..."
	{hints: []string{`password"`}, pattern: regexp.MustCompile(`(?i:password)": ?"((?:[^"\\]|\\.)+)"`)},
}

// replacePasswords passes each password that its surroundings give away through replace.
func replacePasswords(text string, replace func(password string) string) string {
	if !strings.ContainsAny(text, `@="`) {
		return text
	}
	lower := strings.ToLower(text)
	for _, form := range passwordForms {
		if slices.ContainsFunc(form.hints, func(hint string) bool { return strings.Contains(lower, hint) }) {
			text = form.replace(text, replace)
		}
	}
	return text
}

func (f passwordForm) replace(text string, replace func(string) string) string {
	var done strings.Builder
	for {
		match := f.pattern.FindStringSubmatchIndex(text)
		if match == nil {
			return done.String() + text
		}
		group := 2 + slices.IndexFunc(match[2:], func(at int) bool { return at >= 0 })
		start, password := match[group], text[match[group]:match[group+1]]
		if f.next != nil && group == len(match)-2 {
			if at := f.next.FindStringIndex(password); at != nil {
				password = password[:at[0]]
			}
		}
		done.WriteString(text[:start])
		text = text[start+len(password):]
		if !isSwitch(password) {
			password = replace(password)
		}
		done.WriteString(password)
	}
}
