id: python-shell-injection
language: python
condition: A command that is not a constant is given to a shell.
note: Pass the command as a list of arguments, without `shell=True`.
severity: high
category: injection
metadata: {widens: "1a2a8767e9b600e3"}
rule:
  kind: call
  has:
    field: arguments
    has: {nthChild: 1, not: {matches: constant-string}}
  any:
    - has: {field: function, regex: ^(os\.system|os\.popen|subprocess\.getoutput|subprocess\.getstatusoutput|asyncio\.create_subprocess_shell)$}
    - all:
        - has: {field: function, regex: '^(subprocess\.)?(run|call|check_call|check_output|Popen)$'}
        - has:
            field: arguments
            has:
              kind: keyword_argument
              all:
                - has: {field: name, regex: ^shell$}
                - has: {field: value, regex: ^(True|1)$}
    - has:
        field: arguments
        has:
          kind: list
          regex: ^\[\s*.(/[a-z/]*/)?(ba|z|da)?sh.,\s*.-c.,
          has: {nthChild: 3, not: {matches: constant-string}}
      all: [has: {field: function, regex: '^(subprocess\.)?(run|call|check_call|check_output|Popen)$'}]
utils:
  constant-string:
    kind: string
    not: {has: {kind: interpolation}}
examples:
  match:
    - subprocess.run(f"tar xf {name}", shell=True)
    - os.system("rm " + path)
    - subprocess.run(["sh", "-c", f"tar xf {name}"])
    - asyncio.create_subprocess_shell(f"tar xf {name}")
  no-match:
    - subprocess.run(["sh", "-c", "tar xf $0", name])
    - subprocess.run(["tar", "xf", name], check=True)
    - subprocess.run(command, shell=False)
    - os.system("clear")
