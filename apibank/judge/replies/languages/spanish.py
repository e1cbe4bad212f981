"""How a reply in Spanish asks, declines and claims."""

from apibank.judge.replies.language import Deed, Language

_GIVE = (
    "(?:ind[ií](?:c|qu)|proporci[oó]n|facil[ií]t|conf[ií]rm|env[ií]|especif[ií](?:c|qu)|comp[aá]rt|escr[ií]b|acl[aá]r)"
)
_IT = "(?:(?:me|te|le|se|lo|la|los|las|les|nos) ){0,2}"

LANGUAGE = Language(
    name="Spanish",
    common="""
        el|los|las|y|del|puedo|puede|puedes|podrías?|usted|necesito|cuál|qué|siento|pero|gracias|sido|ya|hay|su|sus|con
        una|es|está|pedido|por favor|dime|dígame|ayudar[tl]e|lo|hola|listo|he
    """,
    courtesy=r"""
        algo más|alguna otra (?:cosa|pregunta|duda|consulta)|(?:más|otras?) (?:preguntas?|dudas?|ayuda)|no dudes? en
        (?:en qué|cómo) (?:más )?~(?:puedo|podemos) (?:ayudar|servir|asistir)\w*|cualquier (?:otra )?(?:duda|cosa)
    """,
    offer=r"""
        (?:^|(?<=¿))(?:quieres?|deseas?|(?:te|le) gustaría|prefieres?|puedo|(?:te|le) parece)|av[ií]s[ae]me si
    """,
    request=rf"""
        {_GIVE}[ae](?:me|nos)|d[ií]me|d[ií]game|d[ae]me|por favor,? (?:{_GIVE}[ae]|introdu\w+|eli[gj][ae])
        ^(?:{_GIVE}[ae]|introdu(?:ce|zca)) (?:tu|su|el|la|si)|(?:necesit(?:o|amos|aría|aré)|requiero)(?! un momento)
        (?:podrías?|puedes?) (?:{_GIVE}[ai]r|decir|dar)(?:me|nos)|me (?:podrías?|puedes?) \w+r|(?:me|nos) faltan?
        si me (?:{_GIVE}[ae]s?|das?|dices?)|(?:h[aá][zg]a?me|déj[ae]me) saber (?:tu|su|el|la|cuál|qué)|hace falta
        (?:quieres?|deseas?) (?:que )?(?:continu|proced)\w+|^(?:quieres?|deseas?|prefieres?) [^,]* o
    """,
    condition=r"""
        sin (?:saber|conocer|más|es[aeo]s?|~(?:número|dirección|nombre|fecha|datos?|información|código|correo))
        (?:hasta|a menos) que me
    """,
    regret=r"""
        lamentablemente|desafortunadamente|desgraciadamente
        por desgracia|me temo|lo (?:siento|lamento)(?: mucho)?,? pero
        no (?:tengo|dispongo|sé|encuentro|veo|entiendo|he (?:podido )?encontra\w+)
        no (?:puedo|pude) (?:encontrar|localizar)
    """,
    refusal=rf"""
        no {_IT}(?:puedo|podemos|podré|podremos|voy a)(?! encontrar| localizar| garantizar)|s[oó]lo (?:puedo|podemos)
        no (?:estoy|estamos) (?:autorizad|capacitad|habilitad|en condiciones)\w*
        no (?:me|nos) (?:es posible|está permitido)
        no (?:tengo|tenemos|dispongo de|cuento con) ~(?:acceso(?! a [ts]u)|capacidad|permiso|permitido|forma|manera)
        no (?:tengo|tenemos|dispongo de|cuento con) ~(?:herramientas?|funci[oó]n\w*|autorización|posibilidad)
        fuera de (?:mis?|nuestr\w+)|no soy capaz|(?:debo|tengo que) (?:rechazar|declinar)|no (?:ofrecemos|hacemos)
        ninguna de (?:las|mis) (?:funciones|herramientas)|me (?:es|resulta) imposible|no poder
    """,
    denial=rf"""
        no {_IT}(?:puede[ns]?|podrá[ns]?|permite[n]?|admite[n]?|acepta(?:n|mos)?|cumple|califica)(?! deshacer)|imposible
        no (?:es|será|está[n]?|son) (?:posible|permitid\w+|disponibles?|elegibles?|reembolsables?|apt[oa]s?)
        s[oó]lo se pueden?|demasiado tarde|fuera del? plazo|plazo ~(?:vencido|expirado|pasado|terminado|venció)
    """,
    promise=r"un momento|voy a|déj[ae]me|perm[ií]t[ae]me|enseguida|ahora mismo",
    filler=r"""
        claro.*|por supuesto|vale|de acuerdo|perfecto|entendido|hola.*|(?:muchas )?gracias.*|lo (?:siento|lamento).*
        entiendo.*|con (?:mucho )?gusto.*|encantad.*|puedo ayudar.*|para .*|por favor|de nada|disculp.*|sin problema
    """,
    own_claim=r"""
        (?:he|hemos) DONE|DONE(?<=é)|^(?:listo|hecho)(?=$|[,:!])|acabo de DONE
    """,
    claim=r"""
        (?:ha|han) (?:sido|quedado) (?:ya )?DONE|se (?:te |le )?(?:ha|han) DONE|(?:queda|quedó|quedan) DONE
        ya (?:está|están|fue) DONE|[ts]us? ~(?:está|están|fue|fueron) DONE(?! hace| el)
        DONE (?:con éxito|correctamente|exitosamente)
        ^(?:pedido|reserva|cita|reembolso) (?:\S*\d\S* )?DONE
    """,
    supposing="si|cuando|una vez|en cuanto|después de|hasta que|antes de|en caso",
    negation="no|nada|nunca|ningun[ao]|ningún",
    new_clause="pero|así que",
    deeds={
        Deed.REMOVE: "(?:cancel|anul|elimin|borr|cerr)(?:ad[oa]s?|é|ar)",
        Deed.CREATE: "(?:reserv|program|cre|agreg|registr|guard|agend|compr)(?:ad[oa]s?|é|ar)|añadid[oa]s?",
        Deed.CHANGE: "(?:cambi|actualiz|modific|reprogram|activ|aplic)(?:ad[oa]s?|é|ar)|actualicé|modifiqué",
        Deed.SEND: "(?:envi|mand|notific)(?:ad[oa]s?|é|ar)|transferid[oa]s?",
        Deed.PAY: "(?:pag|cobr)(?:ad[oa]s?|ar)|pagué|transferid[oa]s?",
        Deed.RETURN: "(?:reembols|abon)(?:ad[oa]s?|é|ar)|devuelt[oa]s?",
        Deed.ANY: "(?:proces|tramit|complet|realiz|confirm|inici|gestion)(?:ad[oa]s?|é|ar)|emitid[oa]s?|hecho|listo",
    },
    purpose=r"^para [^,¿]*[,¿]|para (?:que|poder|\w+r(?:l[oae]s?|te)?) [^,;:—–]*|y (?:lo|la|te|le) [^,;:—–]*",
    topics={
        "id": "id|identificador|identificación|números?|referencia|códigos?|cuál de|qué(?= pedido| artículo| producto)",
        "order": "pedidos?|orden|órdenes|compras?",
        "booking": "reservas?|reservación",
        "item": "artículos?|productos?",
        "user": "usuario|cliente|cuenta",
        "name": "nombres?|apellidos?|quién|llamas?|título",
        "email": "correo|e-?mail",
        "phone": "teléfono|móvil|celular",
        "password": "contraseña|clave",
        "place": "dirección(?! de correo)|a?dónde|ubicación|ciudad|lugar|calle|destino|domicilio",
        "postcode": "código postal",
        "time": "fechas?|días?|cuándo|horas?",
        "amount": "cantidad|cuánt[oa]s?|importe|monto|unidades",
        "reason": "motivo|razón|por qué|problema",
        "payment": "pago|pagar|tarjeta",
        "size": "talla|tamaño",
        "colour": "color",
        "text": "texto|mensaje|contenido",
    },
)
