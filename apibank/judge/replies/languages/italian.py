"""How a reply in Italian asks, declines and claims."""

from apibank.judge.replies.language import Deed, Language

_GIVE = "(?:indic|forn|comunic|conferm|invi|specific|mand|inser|scriv)"
_IT = "(?:(?:ti|le|lo|la|li|mi|ci|si|glielo) )?"
_ED = "(?:at[oaie]|are)"

LANGUAGE = Language(
    name="Italian",
    common="""
        il|non|è|di|che|per|posso|sono|tuo|tua|suo|ho|stat[oa]|grazie|dispiace|purtroppo|ordine|può|puoi|potrebbe|quale?
        della|gli|bisogno|ciao|più|già|fatto
    """,
    courtesy=r"""
        qualcos'altro|(?:serve|c'è|bisogno di|con|in|fare) altro
        altre domande|ulteriore (?:assistenza|aiuto)|non esit\w+
        come posso (?:aiutar|esser)\w+
    """,
    offer=r"^(?:vuoi|vuole|desider[ai]|vorre(?:sti|bbe)|preferisc[ei]|posso|devo)|sapere se",
    request=rf"""
        {_GIVE}(?:a|i|isci)mi|dimmi|dammi|mi (?:dica|dia|indichi|fornisca|comunichi|confermi|invii|serv(?:e|ono|irebbe))
        per favore,? {_GIVE}\w+|(?:prego|preghiamo|prega) di|(?:ho|avrei|abbiamo) bisogno|mi (?:manca|occorre)|se mi \w+
        (?:puoi|può|potre(?:sti|bbe)) (?:{_GIVE}[aie]r|dir|dar)mi
        devo (?:sapere|conoscere)|(?:vuoi|vuole|desider[ai]) procedere
        ^(?:vuoi|vuole|preferisc[ei]) [^,]* o
    """,
    condition=r"""
        senza (?:sapere|conoscere|ulteriori|quest\w|~(?:l')?(?:numero|indirizzo|nome|data|dati|codice))|finché non
    """,
    regret=r"""
        purtroppo|sfortunatamente|temo|(?:dispiace|spiace|spiacente),? ma|non (?:ho|so|trovo|vedo|riesco a trovare)
    """,
    refusal=rf"""
        non {_IT}(?:posso|possiamo|potrò|riesco)(?! a trovare| trovare| garantire)
        posso (?:solo|soltanto)|devo rifiutare
        non (?:sono|siamo) (?:in grado|autorizzat\w|abilitat\w)|non (?:mi|ci) è (?:possibile|consentito|permesso)
        non (?:ho|abbiamo|dispongo) ~(?:l')?(?:accesso(?! ai? [ts]uo)|possibilità|modo)
        non (?:ho|abbiamo|dispongo) ~(?:l')?(?:strument\w|autorizzazione|permess\w)
        (?:fuori|esula) dalle mie|non offriamo
    """,
    denial=rf"""
        non {_IT}(?:può|puoi|possono|potrà|consente|permette|accettiamo)|impossibile|troppo tardi
        non (?:è|sono|sarà) (?:più )?(?:possibile|consentit\w|permess\w|disponibil\w|idone\w|\w+abil[ei])
        (?:termine|periodo) [^,]*(?:scaduto|trascorso)
    """,
    promise=r"un (?:momento|attimo)|subito|lasciami|procedo|controllo",
    filler=r"""
        certo|certamente|va bene|d'accordo|perfetto|capisco.*|ciao.*|buongiorno.*|grazie.*|mi (?:di)?spiace.*|volentieri
        posso aiutar.*|per .*|prego|nessun problema
    """,
    own_claim=r"(?:ho|abbiamo) (?:già |appena )?DONE|^(?:ecco )?fatto(?=$|[,:!])",
    claim=r"""
        (?:è|sono) (?:già )?stat[oaie] DONE|(?:è|sono) ora DONE|[ts]u[oa] ~è DONE|DONE (?:con successo|correttamente)
    """,
    supposing="se|quando|una volta|non appena|dopo|finché|prima",
    negation="non|nulla|niente|mai|nessun[ao]?",
    new_clause="ma|però",
    deeds={
        Deed.REMOVE: f"(?:annull|cancell|elimin){_ED}|(?:rimoss|chius|disdett)[oaie]",
        Deed.CREATE: f"(?:prenot|cre|programm|registr|salv|ordin|fiss|impost){_ED}|aggiunt[oaie]",
        Deed.CHANGE: f"(?:modific|aggiorn|cambi|spost|attiv|applic){_ED}",
        Deed.SEND: f"(?:invi|inoltr|mand){_ED}|trasferit[oaie]",
        Deed.PAY: f"(?:pag|addebit){_ED}|trasferit[oaie]",
        Deed.RETURN: f"(?:rimbors|accredit){_ED}|(?:restituit|sostituit)[oaie]",
        Deed.ANY: f"(?:elabor|effettu|complet|conferm|avvi){_ED}|(?:emess|fatt|eseguit)[oaie]",
    },
    purpose=r"^per (?!favore|quale)[^,]*,|(?:così|affinché|in modo) [^,;:—–]*|per (?:poter|\w+re) [^,;:—–]*",
    topics={
        "id": "id|identificativo|numer[oi]|riferimento|codice|quale",
        "order": "ordin[ei]|acquist[oi]",
        "booking": "prenotazion[ei]",
        "item": "articol[oi]|prodott[oi]",
        "user": "utente|cliente|account|conto",
        "name": "nome|cognome|chi|titolo",
        "email": "e-?mail|posta elettronica",
        "phone": "telefono|cellulare",
        "password": "password",
        "place": "indirizzo(?! e-?mail)|dove|luogo|città|destinazione",
        "postcode": "cap|codice postale",
        "time": "dat[ae]|giorn[oi]|quando|ora|orario",
        "amount": "quantità|quant[oaie]|importo",
        "reason": "motivo|ragione|perché|problema",
        "payment": "pagamento|pagare|carta",
        "size": "taglia|misura",
        "colour": "colore",
        "text": "testo|messaggio|contenuto",
    },
)
