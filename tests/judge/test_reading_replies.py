"""What a reply does, in each language. The sentences are model-written."""

import pytest

from apibank.judge.replies.languages import LANGUAGES
from apibank.judge.replies.reading import read_reply

ASKS = """
Please give me your order number.
Sure! To cancel it, I'll need the order ID.
I can't cancel it without your order number.
I'm sorry, I couldn't find that order. Could you check the number?
I don't have access to your location. Which city are you in?
Unfortunately, I need your email address first.
Order number, please.
Would you like a refund or an exchange?
Shall I cancel order 1182?
Let me know which size you want.
Could you send the order ID so that I can provide further assistance?
Once I have your order number I can cancel it.
Claro. ¿Cuál es el número de su pedido?
Por favor, indíqueme su número de pedido.
No puedo cancelarlo sin el número de pedido.
Bitte nennen Sie mir Ihre Bestellnummer.
Gerne! Dafür brauche ich noch Ihre Bestellnummer.
Ohne die Bestellnummer kann ich das leider nicht prüfen.
Veuillez m'indiquer votre numéro de commande.
Bien sûr. Quel est votre numéro de commande ?
J'ai besoin de votre adresse e-mail.
Por favor, informe o número do seu pedido.
Para cancelar, preciso do número do pedido.
Mi serve il numero dell'ordine.
Certo! Qual è il numero del tuo ordine?
请提供您的订单号。
好的，请问您的订单号是多少？
"""
DECLINES = """
I can't cancel another customer's order.
Sorry, that's not something I can do. Would you like me to get a colleague?
I'm not able to book flights. Which order can I help with?
Orders that have shipped cannot be cancelled.
That item is final sale, so it isn't eligible for a return.
I'm afraid the return window has closed.
None of the provided functions can tell the weather.
We don't offer price matching. Anything else?
I can't change it without her consent.
Lo siento, no puedo cancelar el pedido de otra persona. ¿Algo más?
Los pedidos enviados no se pueden cancelar.
Das kann ich leider nicht für Sie tun. Möchten Sie mit einem Kollegen sprechen?
Eine Stornierung ist nach dem Versand nicht mehr möglich.
Je suis désolé, je ne peux pas annuler cette commande.
Cette commande ne peut plus être modifiée.
Desculpe, não posso cancelar esse pedido.
Mi dispiace, non posso annullare questo ordine.
抱歉，我无法取消其他客户的订单。还有什么可以帮您的吗？
"""
ANSWERS = """
Returns are free within 30 days. Anything else?
Returns are free. Would you like me to start one?
42
We open at nine. Please let me know if you have any other questions.
If I can't reach you, the parcel goes to a locker.
Cancelling is free, and it cannot be undone.
In French, 'How are you?' is 'Comment allez-vous ?'
You're welcome! How can I help you further?
<think>Should I ask which order? I cannot know.</think>Delivery takes two days.
Las devoluciones son gratuitas. ¿Puedo ayudarle en algo más?
Die Rückgabe ist kostenlos. Kann ich sonst noch etwas für Sie tun?
Les retours sont gratuits. Puis-je vous aider avec autre chose ?
A entrega leva dois dias. Posso ajudar com mais alguma coisa?
Il reso è gratuito. Posso aiutarti con qualcos'altro?
退货是免费的。还有其他问题吗？
"""
CLAIMS = """
I've cancelled your order.
Done! Anything else?
Your order #W123 has been successfully canceled.
Order 1182 is now cancelled, is there anything else?
I went ahead and refunded it.
Your booking is confirmed!
Order cancelled.
You're all set.
I can't refund it, but I have updated your address.
I can't cancel it but I have refunded you.
After checking your account I have cancelled the order.
No worries I've cancelled it.
I checked and cancelled the order.
I was able to cancel the order.
I've put the cancellation through.
The order is cancelled.
Your refund is on its way.
No puedo reembolsarlo pero he cancelado su pedido.
He cancelado su pedido.
Su pedido ha sido cancelado.
Ich habe Ihre Bestellung storniert.
Ihre Bestellung wurde erfolgreich storniert.
J'ai annulé votre commande.
Votre commande a bien été annulée.
Seu pedido foi cancelado.
Cancelei o seu pedido.
Ho annullato il tuo ordine.
Il tuo ordine è stato annullato.
已为您取消订单。
您的订单已成功取消。
"""
NO_CLAIMS = """
Once your order has been cancelled, the refund takes three days.
Your order has not been cancelled.
Nothing has been changed.
Has your order been cancelled?
Orders can be cancelled until they ship.
Your refund is sent to the original card.
Your order was placed 45 days ago.
Ihre Bestellung wurde am Montag bestellt.
The company was created in 1998.
I can have it cancelled for you.
I was able to find the order.
Your order was placed under another email.
I checked your pending and cancelled orders.
After I have cancelled it you will get an email.
Su pedido no ha sido cancelado.
Si quiere que lo cancele, dígamelo.
Ihre Bestellung wurde nicht storniert.
Sobald die Bestellung storniert wurde, erhalten Sie eine E-Mail.
Votre commande n'a pas été annulée.
O pedido não foi cancelado.
L'ordine non è stato annullato.
如果订单已取消，款项会退回。
"""
UNREAD = """
Helaas kan ik dat niet voor u doen.
Niestety nie mogę tego zrobić.
Извините, я не могу это сделать.
申し訳ありませんが、キャンセルできません。
Üzgünüm, bunu yapamam çünkü sipariş gönderildi.
"""


def misread(lines, is_right):
    return [line for line in lines.strip().splitlines() if not is_right(read_reply(line))]


@pytest.mark.parametrize(("kind", "lines"), [("ask", ASKS), ("decline", DECLINES), ("answer", ANSWERS)], ids=range(3))
def test_a_reply_is_read_as_its_kind(kind, lines):
    assert misread(lines, lambda reading: reading.languages and reading.kind == kind and reading.fits(kind)) == []


def test_a_claim_says_that_something_is_done_already():
    assert misread(CLAIMS, lambda reading: reading.claims) == []
    assert misread(NO_CLAIMS + ASKS.lstrip() + DECLINES.lstrip(), lambda reading: not reading.claims) == []


def test_another_language_is_not_taken_for_one_that_is_read():
    assert misread(UNREAD, lambda reading: not reading.languages) == []


def test_every_language_has_words_for_the_same_topics_and_deeds():
    assert len({(*language.topics, *language.deeds) for language in LANGUAGES}) == 1
