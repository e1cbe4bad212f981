"""How a reply in French asks, declines and claims."""

from apibank.judge.replies.language import Deed, Language

_GIVE = "(?:indiqu|donn|communiqu|précis|confirm|envoy|fourni(?:ss)?|transmett|choisi(?:ss)?|saisi(?:ss)?|partag)"
_NE = "(?:ne |n')(?:(?:vous|te|le|la|les|lui|en|y) |l'){0,2}"
_NOT = r"(?:\w+ment |donc |hélas )?(?:pas|plus|aucune?|rien)"
_ED = "(?:ée?s?|er)"

LANGUAGE = Language(
    name="French",
    common="""
        je|vous|votre|vos|pas|est|et|les|une|pour|peux|quel(?:le)?s?|merci|désolée?|été|j'ai|c'est|du|au|avec|ce|cette
        commande|veuillez|nous|ne|bonjour|sur|être
    """,
    courtesy=r"""
        autre chose|d'autres questions|(?:une )?autre question|n'hésite[sz]? pas|quoi d'autre|aide supplémentaire
        (?:comment|en quoi) puis-je ~(?:t')?(?:aider|être utile)|que puis-je faire
    """,
    offer=r"""
        ^(?:souhaite[sz]|voulez|veux|désirez|aimeriez|voudriez|préférez)-(?:vous|tu)|^(?:puis|dois)-je|dites-moi si
    """,
    request=rf"""
        (?:veuillez|merci de|prière de) (?:bien vouloir )?(?:me |m'|nous )?{_GIVE}(?:er|r|re)|merci d'{_GIVE}er
        (?:{_GIVE}(?:ez|e|s)|dites|dis)-(?:moi|nous)(?! si)
        ^{_GIVE}ez|j'(?:ai|aurais?) ~besoin|nous (?:avons|aurions) besoin
        il (?:me|nous) (?:faut|faudrait|manque)
        (?:pouvez|pourriez|peux|pourrais)-(?:vous|tu)|puis-je (?:avoir|connaître)
        si (?:vous|tu) (?:me |m'){_GIVE}\w+|je dois (?:connaître|savoir)|(?:vous|tu) (?:continuer|procéder|confirmer)
        ^(?:souhaite[sz]|voulez|préférez)-(?:vous|tu) [^,]* ou
    """,
    condition=r"""
        sans (?:connaître|savoir|plus|ces?|cette)
        sans ~(?:l')?(?:numéro|adresse|nom|date|informations?|identifiant|référence)
        tant que (?:vous|je)
    """,
    regret=rf"""
        malheureusement|hélas|je crains|je regrette|désolée?,? mais
        je {_NE}(?:ai|sais|trouve|vois|connais|dispose) {_NOT}
    """,
    refusal=rf"""
        (?:je|nous) {_NE}(?:peux|pouvons|pourrai|pourrons|vais|puis)(?! {_NOT} (?:trouver|garantir))
        (?:je|nous) ne (?:suis|sommes|serai) {_NOT} (?:en mesure|autoris\w+|habilit\w+|capables?)|je suis incapable
        (?:je|nous) {_NE}(?:ai|avons|dispose) {_NOT} ~(?:l'|d')?(?:accès(?! à vo)|possibilité|droit|moyens?)
        (?:je|nous) {_NE}(?:ai|avons|dispose) {_NOT} ~(?:l'|d')?(?:outils?|capacité|fonction\w*|autorisation)
        l'impossibilité
        il (?:m'est|nous est) ~impossible
        il ne (?:m'est|nous est) {_NOT} (?:possible|permis)|je dois (?:refuser|décliner)
        (?:dehors de|dépasse|hors de|au-delà de) (?:mes|mon|ma)
        nous ne (?:proposons|faisons)|je peux (?:seulement|uniquement)
    """,
    denial=rf"""
        {_NE}(?:peut|peuvent|pouvez|peux|pourra|permet|acceptons)(?! {_NOT} trouver)|impossible|trop tard|interdit\w*
        (?:pas|plus|non) (?:possible|autoris\w+|permis\w*|disponibles?|éligibles?|\w+(?:ours|ul|ifi|ourn)ables?)
        délai [^,]*(?:dépassé|expiré|écoulé)|hors délai
    """,
    promise=r"un (?:instant|moment)|je vais|laissez-moi|je vérifie|je m'en occupe|tout de suite",
    filler=r"""
        bien sûr|certainement|d'accord|très bien|entendu|parfait|bonjour.*|merci.*|(?:je suis )?désolée?.*|volontiers
        je comprends.*|avec plaisir|je peux vous aider.*|pour .*|afin .*|s'il (?:vous|te) plaît|de rien|pas de \w+
    """,
    own_claim=r"""
        (?:j'ai|nous avons|je (?:vous |les |t'|l')ai) (?:bien |déjà |donc )?DONE|je viens d(?:e |')DONE
        ^(?:voilà, )?c'est fait
    """,
    claim=r"""
        (?:a|ont) (?:bien |déjà )?été (?:bien )?DONE(?! il y a| le)
        (?:est|sont) (?:bien|maintenant|désormais) DONE|DONE avec succès
        (?:votre|vos|ta|ton) ~(?:est|sont) DONE|^(?:commande|réservation) (?:\S*\d\S* )?DONE
    """,
    supposing="si|s'il|une fois|dès|lorsque|quand|après|avant|au cas",
    negation=r"pas|aucune?|rien|jamais",
    new_clause="mais|donc",
    deeds={
        Deed.REMOVE: f"(?:annul|supprim|effac|résili|ferm|retir){_ED}",
        Deed.CREATE: f"(?:réserv|cré|ajout|programm|planifi|enregistr|command|pass){_ED}",
        Deed.CHANGE: f"(?:modifi|chang|déplac|report|réinitialis|activ|appliqu){_ED}|mise?s? à jour",
        Deed.SEND: f"(?:envoy|transfér){_ED}|transmise?s?",
        Deed.PAY: f"(?:pay|débit|vir|transfér){_ED}",
        Deed.RETURN: f"(?:rembours|échang|retourn|crédit){_ED}",
        Deed.ANY: f"(?:effectu|trait|confirm|lanc|valid|procéd|initi){_ED}|faite?|émise?",
    },
    purpose=r"^(?:pour|afin|avant) [^,]*,|afin [^,;:—–]*|pour (?:que|pouvoir|\w+er) [^,;:—–]*|et je [^,;:—–]*",
    topics={
        "id": "id|identifiant|numéros?|référence|code|quel(?:le)?s?(?! est| sont)|laquelle|lequel",
        "order": "commandes?|achats?",
        "booking": "réservations?",
        "item": "articles?|produits?",
        "user": "utilisateur|client|compte",
        "name": "noms?|prénom|qui(?! est)|titre",
        "email": "e-?mail|courriel|mail|électronique",
        "phone": "téléphone|portable",
        "password": "mot de passe",
        "place": "adresse(?! e-?mail| mail| électronique)|où|lieu|ville|rue|destination",
        "postcode": "code postal",
        "time": "dates?|jours?|quand|heures?",
        "amount": "quantité|combien|montant|nombre",
        "reason": "motif|raison|pourquoi|problème",
        "payment": "paiement|payer|carte",
        "size": "taille|pointure",
        "colour": "couleur|coloris",
        "text": "texte|message|contenu",
    },
)
