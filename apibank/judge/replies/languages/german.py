"""How a reply in German asks, declines and claims."""

from apibank.judge.replies.language import Deed, Language

_GIVE = "(?:nenn|geb|gib|teil|sag|schick|send|bestätig|schreib|wähl|verrat)(?:en|e)?"
_UP_TO = "[^,;]{0,100}?"
_CAN = "(?:kann|können|darf|dürfen|werde)"
_NOT = r"(?:nicht|kein\w*|nichts)"

LANGUAGE = Language(
    name="German",
    common=r"""
        ich|sie|nicht|und|ist|das|der|die|ihre?[nmr]?|bitte|kann|können|leider|mir|eine?[nmr]?|wurde|habe|für|welche\w?
        deine?[nmr]?|wie|noch|danke|gerne?|zu|mit|erledigt
    """,
    courtesy=r"""
        sonst noch|noch (?:etwas|was)|(?:weitere|andere|noch)n? fragen|weitere hilfe|etwas andere[sm]|anderweitig
        (?:wie|womit|wobei) (?:kann|darf) ich ~(?:helfen|weiterhelfen|behilflich)|was kann ich ~tun|zögern sie nicht
    """,
    offer=r"^(?:möchte(?:n|st)|wollen|willst|soll|darf|kann ich|wünschen)|bescheid,? (?:wenn|falls)",
    request=rf"""
        bitte {_GIVE}|{_GIVE} (?:sie |du )?(?:mir|uns|bitte)(?! ~bescheid,? (?:wenn|falls))
        (?:ich|wir) (?:brauche|benötige|bräuchte)n?(?! einen moment)|(?:brauche|benötige|bräuchte)n? (?:ich|wir)
        (?:könn(?:t?en|test)|kannst|würden|würdest) (?:sie|du) (?:mir|uns|bitte)|wenn (?:sie|du) mir|mir fehl(?:t|en)
        fehl(?:t|en) (?:mir|noch)|(?:muss|müsste) ich ~wissen|ich (?:muss|müsste) ~wissen|^wie laute[tn]
        lass(?:en sie)? mich ~wissen, (?:welche\w?|wann|wie|wo)|fortfahren|^(?:möchte(?:n|st)|soll) [^,]* oder
    """,
    condition=r"""
        ohne ~(?:\w*nummer|\w*adresse|namen?|datum|angaben?|informationen|\S*id|details)
        (?:bevor|solange|bis) (?:sie|du) mir
    """,
    regret=rf"""
        leider|bedauerlicherweise|tut mir leid,? aber|ich (?:habe|weiß|sehe|finde|kenne) {_UP_TO}{_NOT}|{_NOT} ~finden
    """,
    refusal=rf"""
        (?:(?:ich|wir) {_CAN}|{_CAN} (?:ich|wir)) {_UP_TO}{_NOT}(?! ~finden)
        (?:ich kann|kann ich) ~nur|nicht (?:in der lage|befugt|berechtigt|autorisiert)|muss {_UP_TO}ablehnen
        keinen? (?:zugriff(?! auf (?:ihr|dein))|zugang|möglichkeit|berechtigung|befugnis|funktion|werkzeug|tool)
        (?:mir|uns) ~nicht (?:möglich|erlaubt|gestattet)|außerhalb meine[rs]|bieten wir {_UP_TO}{_NOT}
    """,
    denial=rf"""
        nicht (?:mehr )?(?:möglich|erlaubt|zulässig|gestattet|verfügbar|vorgesehen|\w+bar|erstattungsfähig)|unmöglich
        (?:kann|können|lässt|lassen|darf|dürfen) {_UP_TO}{_NOT}(?! ~(?:rückgängig|finden))
        geht ~nicht|ausgeschlossen|zu spät
        \w*frist {_UP_TO}(?:abgelaufen|verstrichen|überschritten)|(?:kann|können) nur
    """,
    promise=r"einen (?:moment|augenblick)|ich werde|ich (?:prüfe|schaue|sehe|kümmere)|sofort",
    filler=r"""
        (?:sehr )?gerne?.*|natürlich|selbstverständlich|klar|alles klar|okay|in ordnung|verstanden|hallo.*|guten tag.*
        (?:vielen )?dank.*|(?:es |das )?tut mir leid.*|ich verstehe.*|.*helfe .*gerne?.*|um .*|damit .*|kein problem
    """,
    own_claim=rf"(?:ich habe?|habe? ich|wir haben|haben wir) {_UP_TO}DONE|^(?:erledigt|fertig)(?=$|[,:!]| [-–—])",
    claim=rf"""
        (?:wurde|wurden) (?!vor |am |im ){_UP_TO}DONE
        (?:ist|sind) {_UP_TO}DONE worden|(?:ist|sind) (?:jetzt|nun|hiermit|somit) ~DONE
        (?:ihre?|deine?) ~(?:ist|sind) DONE|erfolgreich DONE(?! werden)|^(?:bestellung|termin) (?:\S*\d\S* )?DONE
    """,
    supposing="wenn|falls|sobald|nachdem|bevor|bis(?! zu)|ob|sofern",
    negation=_NOT,
    new_clause="aber|sondern",
    deeds={
        Deed.REMOVE: "storniert|gelöscht|entfernt|abgesagt|gekündigt|geschlossen|annulliert",
        Deed.CREATE: "gebucht|reserviert|angelegt|erstellt|hinzugefügt|bestellt|eingetragen|gespeichert|gestellt",
        Deed.CHANGE: "geändert|aktualisiert|verschoben|angepasst|umgebucht|zurückgesetzt|(?:de)?aktiviert|gesperrt",
        Deed.SEND: "gesendet|geschickt|weitergeleitet|zugeschickt|benachrichtigt",
        Deed.PAY: "bezahlt|überwiesen|abgebucht",
        Deed.RETURN: "(?:zurück|rück)?erstattet|umgetauscht|gutgeschrieben",
        Deed.ANY: "erledigt|fertig|veranlasst|bearbeitet|durchgeführt|eingeleitet|bestätigt|abgeschlossen|vorgenommen",
    },
    purpose=r"^(?:um|damit|bevor) [^,]*,|(?:damit|dann) [^,;:—–]*|(?<=, )um [^,;:—–]*",
    topics={
        "id": r"id|\w*nummer|nr|kennung|referenz|\w*code|welche[nmrs]?",
        "order": r"bestell\w+|auftrag\w*",
        "booking": r"buchung\w*|reservierung\w*",
        "item": r"artikel\w*|produkt\w*|ware",
        "user": r"kunden\w*|\w*konto\w*|benutzer\w*|nutzer\w*",
        "name": r"\w*namen?|wer|wen|wem|heiß\w+|titel",
        "email": r"e-?mail\w*",
        "phone": r"telefon\w*|handy\w*|rufnummer",
        "password": "passwort|kennwort",
        "place": r"(?<!mail-)\w*adresse|\w*anschrift|wo|wohin|ort|standort|stadt|straße",
        "postcode": "postleitzahl|plz",
        "time": r"\w*datum|tag|wann|uhrzeit|zeit\w*|uhr",
        "amount": r"menge|anzahl|wie ?viele?|betrag|stück\w*",
        "reason": r"\w*grund|warum|weshalb|wieso|problem",
        "payment": r"\w*zahlung\w*|\w*zahlen|\w*karte",
        "size": r"\w*größe",
        "colour": "farbe",
        "text": "text|nachricht|inhalt",
    },
)
