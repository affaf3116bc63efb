# Records of an imagined web shop, and queries with the records that answer each. All of it is model-written
# and model-labelled. A query without records is one that the memory should miss.
records:
  eval: Cart.discount passes the customer's formula to eval, so any code can be run on the server
  sql: search_products builds its SQL with an f-string from the q parameter, which allows injection
  timeout: PaymentGateway.charge calls requests.post without a timeout and can hang a worker forever
  retry: A failed charge is retried without an idempotency key, so a customer may be billed twice
  cents: All prices are stored as whole cents in integers; never use floats for money
  tz: Order timestamps are naive datetimes in local time, and the nightly report assumes UTC
  swallow: sendConfirmationEmail catches every exception and drops it, so failed mails go unnoticed
  nplus: The order list runs one query for each line item; it needs select_related
  md5: Passwords of legacy accounts are hashed with unsalted MD5 until their next login
  jwt: verify_token accepts the none algorithm, so a JWT can be forged
  csrf: The webhook endpoint is exempt from CSRF on purpose, because Stripe signs each request
  xss: Product reviews are rendered with innerHTML without escaping
  path: downloadInvoice joins the file name from the URL to the folder, which permits path traversal
  race: Two checkouts can both read stock 1 and sell the last item; the decrement takes no row lock
  cache: The catalogue cache in Redis is not invalidated when a price changes, and lives for an hour
  flaky: test_checkout_flow is flaky on CI because it depends on the order of a set
  migrate: Migrations must be backwards compatible, since old and new pods run together in a deploy
  flag: The feature flag new_checkout is on for ten percent of users in Germany
  pii: Email addresses and phone numbers are written to the application log at debug level
  rate: The login form has no rate limit, so passwords can be guessed by brute force
  pickle: Session data is loaded with pickle.loads from a cookie
  tls: The warehouse client sets verify=False, because the staging certificate is self-signed
  leak: ExportJob opens a file for every order and never closes it
  page: GET /api/orders returns all rows without pagination and runs out of memory for big merchants
  vat: VAT is rounded for each line and not on the total, as the tax adviser required
  coupon: A coupon can be redeemed again after the order is cancelled and refunded
  upload: Avatar uploads are not checked for size or content type
  redirect: The next parameter of the login page redirects to any external site
  secret: The AWS access key is hard-coded in settings/production.py
  index: The orders table has no index on customer_id, which makes the history page slow
  queue: Celery tasks must be idempotent, because the broker delivers at least once
  python: python.version = 3.12
  port: db.port = 5433
  owner: The billing module belongs to the payments team, who must approve each change to it
  "null": getUserById returns null for deleted accounts and the caller dereferences it
  dead: The module legacy_import is dead code and will be removed in March
  admin: Any signed-in user can open /admin/refunds, as the view checks no role
  regex: The postcode regular expression backtracks catastrophically on long input
  alt: Product images lack alt text, so screen readers skip them
  backup: Database backups run at 03:00 and are kept for thirty days
  es-envio: El cálculo de los gastos de envío ignora el peso cuando el pedido va a Canarias
  es-sesion: La sesión no caduca después de cambiar la contraseña
  es-factura: Las facturas deben numerarse sin huecos, por obligación legal
  es-dir: La validación de direcciones rechaza los códigos postales que empiezan por cero
  es-csv: La exportación a CSV no escapa las comas en el nombre del cliente
  es-stock: El inventario se sincroniza con el almacén cada quince minutos
  es-borrar: Al borrar una cuenta no se eliminan los datos personales de los pedidos antiguos
  es-idioma: Los mensajes de error del formulario de registro no están traducidos
  es-moneda: El tipo de cambio se guarda en el momento de la compra y no se recalcula
  es-buscar: El buscador distingue mayúsculas y acentos, así que no encuentra "camión"
queries:
  keywords:
    eval discount: [eval]
    sql injection: [sql]
    payment timeout: [timeout]
    idempotency: [retry, queue]
    flaky tests: [flaky]
    redis cache invalidation: [cache]
    csrf webhook: [csrf]
    pagination of orders: [page]
    vat rounding: [vat]
    rate limiting on login: [rate]
    python version: [python]
    backwards compatible migration: [migrate]
    hard-coded key: [secret]
    gastos de envio: [es-envio]
    validacion codigo postal: [es-dir]
    exportar csv: [es-csv]
    sesiones contraseña: [es-sesion]
    numeracion de facturas: [es-factura]
  identifiers:
    get_user_by_id: ["null"]
    send confirmation email: [swallow]
    payment_gateway charge: [timeout]
    download invoice: [path]
    searchProducts: [sql]
    verifyToken: [jwt]
    export_job: [leak]
    customerId index: [index]
    pickle.loads(cookie): [pickle]
    innerhtml: [xss]
  questions:
    why is the webhook exempt from CSRF checks?: [csrf]
    how should prices be stored?: [cents]
    who has to approve changes in billing?: [owner]
    what port does the db listen on?: [port]
    is it known that coupons can be redeemed more than once?: [coupon]
    why does the warehouse client skip certificate verification?: [tls]
    how long do we keep backups?: [backup]
    are uploads validated for size?: [upload]
    ¿cada cuánto se sincroniza el inventario?: [es-stock]
    ¿qué pasa con los datos personales al borrar la cuenta?: [es-borrar]
  paraphrases:
    double charging: [retry]
    race condition overselling inventory: [race]
    weak password hashing: [md5]
    cross-site scripting in comments: [xss]
    errors are silently ignored: [swallow]
    personal data in logs: [pii]
    missing authorization check: [admin]
    file handle leak: [leak]
    time zone bug: [tz]
    stale prices shown to shoppers: [cache]
    credentials committed to the repository: [secret]
    accessibility for blind users: [alt]
    unused code: [dead]
    HTTP call may block indefinitely: [timeout]
    remote code execution: [eval, pickle]
    textos sin traducción: [es-idioma]
    conversión de divisas: [es-moneda]
    la búsqueda falla con tildes: [es-buscar]
  across languages:
    shipping cost calculation: [es-envio]
    session stays valid after a password change: [es-sesion]
    invoice numbers without gaps: [es-factura]
    exchange rate at purchase: [es-moneda]
    deleting an account leaves personal data: [es-borrar]
    copias de seguridad de la base de datos: [backup]
    cobro duplicado al cliente: [retry]
    inyección SQL en la búsqueda de productos: [sql]
    adivinar contraseñas por fuerza bruta: [rate]
    los precios se guardan en céntimos: [cents]
  misses:
    kubernetes autoscaling: []
    dark mode colours: []
    push notifications on Android: []
    graphql schema stitching: []
    how do we train the recommendation model?: []
    gift wrapping option for an order: []
    websocket reconnect logic: []
    font licence: []
    customer loyalty points: []
    docker image size: []
    login with Apple: []
    sitemap generation: []
    product video transcoding: []
    who is on call this week?: []
    database sharding plan: []
    wishlist sharing: []
    horario de la oficina: []
    notificaciones de la aplicación móvil: []
    programa de afiliados: []
    diseño del logotipo: []
