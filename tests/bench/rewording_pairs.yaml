# Model-labelled. Each `problems` entry is one problem on that line, in the words of several reviewers.
- code: 'rows = cursor.execute("SELECT * FROM orders WHERE owner = " + owner).fetchall()'
  problems:
    - - SQL injection through `owner`
      - The query is built by concatenating user input; use a parameterised query
      - An attacker who controls owner can change the statement that is run
    - - fetchall loads every order into memory
      - The result set is unbounded and can exhaust memory for large accounts
    - - SELECT * fetches columns that are never used
      - Name the columns instead of selecting all of them
- code: response = requests.get(url, verify=False)
  problems:
    - - The request has no timeout
      - This call can hang forever if the server stops answering
      - Pass timeout= so that a slow host cannot block the worker
    - - TLS certificate verification is turned off
      - verify=False makes a man-in-the-middle attack possible
    - - The URL comes from the user, which allows SSRF
      - A caller can make the server fetch internal services
- code: total = eval(formula) / len(items)
  problems:
    - - User input reaches eval
      - Arbitrary code execution through the formula
      - Don't evaluate untrusted strings; use ast.literal_eval
    - - Division by zero when items is empty
      - Raises ZeroDivisionError for an empty cart
- code: 'data = json.load(open(os.path.join(root, name)))'
  problems:
    - - The file is never closed
      - File handle leak; use a context manager
      - open() without with leaves the descriptor to the garbage collector
    - - Path traversal through name
      - A name such as ../../etc/passwd escapes the root directory
    - - No encoding is given, so the result depends on the locale
      - Open the file as UTF-8 explicitly
- code: digest = hashlib.md5(password.encode()).hexdigest()
  problems:
    - - MD5 is too weak for passwords
      - Passwords are hashed with a fast, broken algorithm; use bcrypt or argon2
    - - The hash is unsalted
      - Without a salt, equal passwords get equal digests
    - - password may be None here
      - Crashes with AttributeError when no password was sent
- code: subprocess.run(f"convert {path} out.png", shell=True)
  problems:
    - - Shell injection through path
      - With shell=True a crafted file name runs extra commands
    - - The exit status is ignored
      - A failed conversion goes unnoticed because the return code is not checked
    - - Concurrent requests overwrite the same out.png
      - Two requests race on one output file
- code: 'def add_tag(tag, tags=[]):'
  problems:
    - - Mutable default argument
      - The default list is shared between calls
      - Tags from earlier calls leak into later ones
    - - The function has no docstring
      - This public helper is undocumented
- code: 'for index in range(len(lines) - 1):'
  problems:
    - - Off-by-one error
      - The loop skips the last line
      - The final element of lines is never processed
    - - Use enumerate instead of indexing
      - Iterating over indexes is less readable than enumerate
- code: 'if token == request.headers["X-Token"]:'
  problems:
    - - The comparison is open to a timing attack
      - Use hmac.compare_digest for secrets
    - - KeyError when the header is absent
      - A request without X-Token gives a 500 instead of a 401
- code: account.balance = account.balance - amount
  problems:
    - - Race condition between the read and the write
      - Two concurrent withdrawals cause a lost update
      - This read-modify-write is not atomic
    - - A negative amount increases the balance
      - amount is not checked for being below zero
    - - The account can be overdrawn
      - Nothing makes sure that the funds are sufficient
- code: 'log.info("login %s %s", user.email, password)'
  problems:
    - - The password is written to the log
      - This logs a credential in plain text
    - - The level should be debug, since this fires on every request
      - Too noisy for the info level
- code: expires = datetime.now() + timedelta(days=30)
  problems:
    - - Naive datetime
      - Uses local time; compute the expiry in UTC
    - - 30 is a magic number
      - Move the lifetime into a named constant
- code: 'names = [Customer.objects.get(id=o.customer_id).name for o in orders]'
  problems:
    - - N+1 queries
      - This runs one query per order; use select_related
      - The database is hit once for each element
    - - DoesNotExist is not handled
      - A deleted customer makes the whole list fail
- code: code = str(random.randint(0, 999999))
  problems:
    - - The reset code is predictable
      - random is not cryptographically secure; use secrets
    - - Leading zeros are dropped, so the code can be shorter than six digits
      - The code is not padded to six digits
- code: return redirect(request.args.get("next"))
  problems:
    - - Open redirect
      - The next parameter can redirect users to an arbitrary site
    - - next can be None
      - There is no fallback when the parameter is missing
- code: return f"<h1>Hello {name}</h1>"
  problems:
    - - XSS through name
      - name is put into the HTML without escaping
      - A visitor can inject a script into the page
    - - The greeting is not translated
      - Hard-coded English text; wrap it in gettext
- code: settings = pickle.loads(request.data)
  problems:
    - - Unsafe deserialization of request data
      - Unpickling untrusted bytes allows remote code execution
    - - The size of the body is not limited
      - A huge request body is accepted
- code: order = Order.objects.get(id=order_id)
  problems:
    - - No check that the order belongs to the current user
      - IDOR, since any user can read other users' orders
      - Missing authorization
    - - order_id is not validated as an integer
      - A non-numeric order_id raises ValueError
- code: 'connect(host, port, retries=3, wait=0)'
  problems:
    - - host is not validated
      - Missing validation of host
    - - port is not validated
      - Missing validation of port
    - - The retries have no back-off
      - Retrying without a pause hammers a server that is already struggling
- code: price = round(net * 1.19, 2)
  problems:
    - - Floating-point arithmetic on money
      - Use Decimal, or cents get lost to rounding
    - - The tax rate is only right for Germany
      - The tax rate is right only for Germany and should come from the order's country
