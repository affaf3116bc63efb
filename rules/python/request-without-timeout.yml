id: python-request-without-timeout
language: python
condition: An HTTP request has no time-out, so a silent server blocks it for ever.
note: Pass `timeout=`.
severity: medium
category: timeout
ignores: ["**/tests/**", "**/test/**", "test_*.py", "*_test.py"]
metadata: {widens: "8b0b34d021f410c4"}
rule:
  kind: call
  any:
    - has: {field: function, regex: ^requests\.(get|post|put|patch|delete|head|options|request)$}
    - has:
        field: function
        all:
          - has: {field: attribute, regex: ^(get|post|put|patch|delete|head|options|request)$}
          - has: {field: object, matches: session}
    - has: {field: function, regex: ^(urlopen|request\.urlopen|urllib\.request\.urlopen)$}
      not: {has: {field: arguments, has: {nthChild: 3, not: {kind: keyword_argument}}}}
  not:
    has:
      field: arguments
      has:
        any:
          - kind: dictionary_splat
          - kind: keyword_argument
            has: {field: name, regex: ^timeout$}
            not: {has: {field: value, regex: '^(None|\([^()]*,\s*None\s*\))$'}}
utils:
  session:
    any:
      - matches: new-session
      # Database and web sessions have a `get` too, so the file must show where this one comes from.
      - all:
          - regex: '(?i)^(self\.)?_?(s|\w*(sess|session|http|client))$'
          - pattern: $SESSION
          - inside:
              stopBy: end
              kind: module
              has:
                stopBy: end
                matches: new-session
                inside:
                  any:
                    - {kind: assignment, has: {field: left, pattern: $SESSION}}
                    - {kind: as_pattern, has: {field: alias, has: {pattern: $SESSION}}}
  new-session:
    kind: call
    has: {field: function, regex: ^requests\.(Session|session)$}
examples:
  match:
    - response = requests.get(url)
    - requests.post(url, json=body, timeout=None)
    - requests.get(url, timeout=(3, None))
    - page = urlopen(url).read()
    - |
      session = requests.Session()
      def load(url):
          return session.get(url)
    - |
      with requests.Session() as s:
          s.post(url)
    - |
      class Api:
          def __init__(self):
              self.http = requests.Session()
          def load(self, url):
              return self.http.get(url)
    - requests.Session().get(url)
  no-match:
    - requests.get(url, timeout=10)
    - requests.get(url, **options)
    - urlopen(url, None, 10)
    - |
      http = requests.Session()
      http.get(url, timeout=10)
      session.get(User, key)
