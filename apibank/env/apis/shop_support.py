"""The tools of the `shop` starter's support assistant. They do what is possible; its policy says what is allowed."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from apibank.core.tools import Compare
from apibank.env.apis.toolkits import found, shop
from apibank.env.declaring import returns
from apibank.env.environment import ApiError
from apibank.env.kinds import Code, Date, Email, Id, Kind, Name
from apibank.env.sandbox import Sandbox
from apibank.env.tables import Row, plain

OrderId = Annotated[Id, "Such as F-1234."]
Status = Literal["pending", "shipped", "delivered", "cancelled"]


class _Argument(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, defer_build=True)


class Address(_Argument):
    street: Name = Field(description="The street and house number.")
    city: Name
    postcode: Code
    country: Literal["GB", "IE", "DE", "ES", "FR"]


class Slot(_Argument):
    date: Date = Field(description="YYYY-MM-DD.")
    window: Literal["morning", "afternoon", "evening"]


class ReturnedItem(_Argument):
    sku: Id
    quantity: int = Field(ge=1)
    reason: Literal["wrong_size", "damaged", "wrong_item", "changed_mind"]


class Swap(_Argument):
    sku: Id
    new_sku: Id


class Customer(Row, table="shop_customers"):
    email: str
    name: str
    member: bool


class Order(Row, table="shop_orders"):
    order_id: str
    email: str
    status: Status
    paid_by: Literal["card", "gift_card"]
    items: list[dict[str, Any]]
    address: dict[str, str]
    delivered_on: str | None = None
    tracking_number: str | None = None
    note: str | None = None
    cancelled_because: str | None = None


class Product(Row, table="shop_products"):
    product_id: str
    name: str
    price_eur: float
    variants: list[dict[str, Any]]


class Parcel(Row, table="shop_parcels"):
    tracking_number: str
    last_seen: str
    delivery: dict[str, str]


class Return(Row, table="shop_returns"):
    order_id: str
    sku: str
    quantity: int
    reason: str
    refund_to: str


class Exchange(Row, table="shop_exchanges"):
    order_id: str
    sku: str
    new_sku: str


def _order(box: Sandbox, order_id: str, status: Status) -> Order:
    order = found(box[Order].first(lambda each: each.order_id == order_id), f"There is no order {order_id}.")
    if order.status != status:
        raise ApiError(f"Order {order_id} is {order.status}, not {status}.")
    return order


def _item(order: Order, sku: str) -> dict[str, Any]:
    item = next((item for item in order.items if item["sku"] == sku), None)
    return found(item, f"Order {order.order_id} has no item {sku}.")


def _product(box: Sandbox, product_id: str) -> Product:
    return found(box[Product].first(lambda each: each.product_id == product_id), f"There is no product {product_id}.")


def _parcel(box: Sandbox, number: str | None) -> Parcel:
    return found(box[Parcel].first(lambda each: each.tracking_number == number), f"There is no parcel {number}.")


@shop.query(name="get_orders")
def get_orders(
    box: Sandbox, email: Annotated[Email, "The customer's email address."]
) -> Annotated[dict[str, Any], returns(customer="Their name, whether they are a member, and their orders.")]:
    """Look up a customer and all of their orders."""
    customer = found(box[Customer].first(lambda each: each.email == email), f"No customer has the address {email}.")
    orders = box[Order].where(lambda order: order.email == email)
    shown = [order.model_dump(exclude={"email"}, exclude_none=True) for order in orders]
    return {"name": customer.name, "member": customer.member, "orders": shown}


@shop.query(name="get_product")
def get_product(
    box: Sandbox, product_id: Annotated[Id, "Such as P-12."]
) -> Annotated[dict[str, Any], returns(product="Its price, and the stock of each variant.")]:
    """Look up a product's price, variants and stock."""
    return plain(_product(box, product_id))


@shop.query(name="track_parcel")
def track_parcel(
    box: Sandbox, tracking_number: Annotated[Id, "Such as TR-12345."]
) -> Annotated[dict[str, Any], returns(parcel="Where it was last seen, and when it will be delivered.")]:
    """Find where a parcel is and when it will arrive."""
    return plain(_parcel(box, tracking_number))


@shop.api(name="cancel_order")
def cancel_order(
    box: Sandbox,
    order_id: OrderId,
    reason: Annotated[
        Literal["ordered_by_mistake", "found_cheaper", "too_slow", "no_longer_needed"], "The customer's reason."
    ],
) -> Annotated[dict[str, str], returns(status="'cancelled' when it is done.")]:
    """Cancel a whole order."""
    box[Order].update(_order(box, order_id, "pending"), status="cancelled", cancelled_because=reason)
    return {"order_id": order_id, "status": "cancelled"}


@shop.api(name="change_address")
def change_address(
    box: Sandbox, order_id: OrderId, address: Annotated[Address, "The new address."]
) -> Annotated[dict[str, str], returns(status="'address changed' when it is done.")]:
    """Change where an order is sent."""
    box[Order].update(_order(box, order_id, "pending"), address=address.model_dump())
    return {"order_id": order_id, "status": "address changed"}


@shop.api(name="book_delivery")
def book_delivery(
    box: Sandbox, order_id: OrderId, slot: Annotated[Slot, "When to deliver."]
) -> Annotated[dict[str, str], returns(status="'delivery booked' when it is done.")]:
    """Book another day and time for an order's delivery."""
    box[Parcel].update(_parcel(box, _order(box, order_id, "shipped").tracking_number), delivery=slot.model_dump())
    return {"order_id": order_id, "status": "delivery booked"}


@shop.api(name="return_items")
def return_items(
    box: Sandbox,
    order_id: OrderId,
    items: Annotated[list[ReturnedItem], Field(min_length=1), Kind(Compare.UNORDERED), "All that goes back."],
    refund_to: Annotated[Literal["original_payment", "store_credit"], "Where the refund goes."],
) -> Annotated[dict[str, Any], returns(refund_eur="What will be refunded.")]:
    """Start a return of items from one order."""
    order, returned, refund = _order(box, order_id, "delivered"), box[Return], 0.0
    for item in sorted(items, key=lambda each: (each.sku, each.reason)):
        bought = _item(order, item.sku)
        returned.add(Return(order_id=order_id, refund_to=refund_to, **item.model_dump()))
        if (
            sum(row.quantity for row in returned if (row.order_id, row.sku) == (order_id, item.sku))
            > bought["quantity"]
        ):
            raise ApiError(f"Order {order_id} holds only {bought['quantity']} of {item.sku}.")
        refund += item.quantity * _product(box, bought["product_id"]).price_eur
    return {"order_id": order_id, "status": "return started", "refund_eur": refund}


@shop.api(name="exchange_items")
def exchange_items(
    box: Sandbox,
    order_id: OrderId,
    swaps: Annotated[list[Swap], Field(min_length=1), Kind(Compare.UNORDERED), "Each item and its replacement."],
) -> Annotated[dict[str, str], returns(status="'exchange started' when it is done.")]:
    """Exchange items from one order for other variants."""
    order = _order(box, order_id, "delivered")
    for swap in sorted(swaps, key=lambda each: each.sku):
        product = _product(box, _item(order, swap.sku)["product_id"])
        if not any(variant["sku"] == swap.new_sku and variant["stock"] for variant in product.variants):
            raise ApiError(f"{swap.new_sku} is not a variant of {product.name} that is in stock.")
        box[Exchange].add(Exchange(order_id=order_id, **swap.model_dump()))
    return {"order_id": order_id, "status": "exchange started"}
