"""Small models that between them use every part of glTF, and every extension, that Vitrine reads."""

import base64
import struct
from collections.abc import Callable
from pathlib import Path

from gltf_writer import Document, Json, encode_png

FIXTURES = Path(__file__).resolve().parent.parent / "tests/codecs/data"
QUAD = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (1, 1, 0.5)]
PNG = encode_png(3, 2, bytes(range(0, 180, 10)))
# The stream, its mode, and the count and stride that it was written with.
MESHOPT = [("attributes_v0", "ATTRIBUTES", 300, 16), ("attributes_v1", "ATTRIBUTES", 300, 16),
           ("triangles", "TRIANGLES", 444, 2), ("indices", "INDICES", 444, 4)]
LAYERS: dict[str, Json] = {
    "anisotropy": {"anisotropyStrength": 0.5, "anisotropyRotation": 1, "anisotropyTexture": {"index": 0}},
    "clearcoat": {"clearcoatFactor": 1, "clearcoatRoughnessFactor": 0.5, "clearcoatNormalTexture": {"index": 0}},
    "diffuse_transmission": {"diffuseTransmissionFactor": 0.5, "diffuseTransmissionColorTexture": {"index": 0}},
    "dispersion": {"dispersion": 2},
    "emissive_strength": {"emissiveStrength": 4},
    "ior": {"ior": 1.3},
    "iridescence": {"iridescenceFactor": 1, "iridescenceIor": 2, "iridescenceThicknessTexture": {"index": 0}},
    "sheen": {"sheenColorFactor": [1, 0, 0], "sheenRoughnessTexture": {"index": 0}},
    "specular": {"specularFactor": 0.5, "specularColorTexture": {"index": 0}},
    "transmission": {"transmissionFactor": 1, "transmissionTexture": {"index": 0}},
    "volume": {"thicknessFactor": 1, "attenuationDistance": 2, "attenuationColor": [1, 0.5, 0]},
}


def show(model: Document, primitives: list[Json], **node: object) -> None:
    model.add("scenes", nodes=[model.add("nodes", mesh=model.add("meshes", primitives=primitives), **node)])


def quad(model: Document, **attributes: int) -> Json:
    return {"attributes": {"POSITION": model.accessor(QUAD, bounds=True), **attributes},
            "indices": model.accessor([[i] for i in (0, 1, 2, 2, 1, 3)], "H")}


def mapped_quad(model: Document) -> Json:
    return {**quad(model, NORMAL=model.accessor([(0, 0, 1)] * 4), TEXCOORD_0=model.accessor([p[:2] for p in QUAD])),
            "material": 0}


def animate(model: Document, targets: list[tuple[Json, int, str]]) -> None:
    """Each target comes with the width of its values and their interpolation."""
    times = model.accessor([[0], [1]], bounds=True)
    samplers = []
    for target, width, interpolation in targets:
        rows = [[0.5 + 0.1 * key] * width for key in range(6 if interpolation == "CUBICSPLINE" else 2)]
        if target["path"] == "weights":
            rows = [[value] for row in rows for value in row]
        output = model.accessor(rows)
        samplers.append({"input": times, "output": output, "interpolation": interpolation})
    model.add("animations", name="a", samplers=samplers,
              channels=[{"sampler": i, "target": target[0]} for i, target in enumerate(targets)])


def pointer(path: str, width: int, interpolation: str = "LINEAR") -> tuple[Json, int, str]:
    return {"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": path}}}, width, interpolation


def modes(model: Document) -> None:
    shape = quad(model, COLOR_0=model.accessor([(255, 0, 9, 255)] * 4, "B", normalized=True))
    show(model, [{**shape, "mode": mode} for mode in range(7)] + [{"attributes": shape["attributes"], "mode": 5}])


def quantized(model: Document) -> None:
    view = model.view(b"".join(struct.pack("<4h4b2H", 9000 + x, y, 0, 0, 0, 0, 127, 0, x, y) for x, y, _ in QUAD))
    model.json["bufferViews"][view]["byteStride"] = 16
    parts = [("POSITION", 0, 5122, "VEC3"), ("NORMAL", 8, 5120, "VEC3"), ("TEXCOORD_0", 12, 5123, "VEC2")]
    attributes = {name: model.add("accessors", bufferView=view, byteOffset=offset, componentType=component, type=kind,
                                  count=4, normalized=offset > 0) for name, offset, component, kind in parts}
    show(model, [{"attributes": attributes, "mode": 6}], translation=[6e6, 0, 0])
    model.json["extensions"] = {"KHR_mesh_quantization": {}}


def grid(model: Document) -> None:
    """More than one cluster, with tangents to generate."""
    points = [(x, y, x * y % 3) for y in range(10) for x in range(10)]
    corners = [[10 * y + x + step] for y in range(9) for x in range(9) for step in (0, 1, 10, 10, 1, 11)]
    model.add("materials", normalTexture={"index": model.texture("n", PNG)})
    attributes = {"POSITION": model.accessor(points, bounds=True), "NORMAL": model.accessor([(0, 0, 1)] * 100),
                  "TEXCOORD_0": model.accessor([(abs(x - 4) * 40, y * 20) for x, y, _ in points], "H", normalized=True)}
    show(model, [{"attributes": attributes, "indices": model.accessor(corners, "B"), "material": 0}])


def morphed(model: Document) -> None:
    sparse = model.add("accessors", componentType=5126, type="VEC3", count=4, min=[0, 0, 0], max=[1, 1, 1], sparse={
        "count": 2, "indices": {"bufferView": model.view(bytes([1, 3])), "componentType": 5121},
        "values": {"bufferView": model.view(struct.pack("<6f", *[1] * 6))}})
    shape = mapped_quad(model)
    shape["attributes"].update(TANGENT=model.accessor([(1, 0, 0, 1)] * 4), COLOR_0=shape["attributes"]["NORMAL"])
    model.add("materials", normalTexture={"index": model.texture("n", PNG)})
    targets = [{"POSITION": sparse, "NORMAL": sparse}, {"TANGENT": sparse, "COLOR_0": sparse, "TEXCOORD_0": 2}]
    show(model, [{**shape, "targets": targets}])
    model.json["meshes"][0].update(weights=[0.5, 0], extras={"targetNames": ["a", "b"]})
    model.json["scenes"][0]["nodes"].append(model.add("nodes", mesh=0, weights=[1, -1]))
    animate(model, [({"node": 0, "path": "weights"}, 2, "CUBICSPLINE")])
    animate(model, [pointer("/meshes/0/weights/1", 1), pointer("/nodes/1/weights/0", 1)])


def skinned(model: Document) -> None:
    joints = model.accessor([(0, 1, 0, 0)] * 4, "B")
    shape = quad(model, JOINTS_0=joints, WEIGHTS_0=model.accessor([(0.5, 0.25, 0, 0)] * 4), JOINTS_1=joints,
                 WEIGHTS_1=model.accessor([(0, 64, 0, 0)] * 4, "B", normalized=True))
    show(model, [{**shape, "targets": [{"POSITION": shape["attributes"]["POSITION"]}]}], skin=0, children=[1])
    identity = [int(i % 5 == 0) for i in range(16)]
    model.add("nodes", name="hip", children=[2], rotation=[0, 0, 0, 1], scale=[1, -1, 1])
    model.add("nodes", translation=[0, 1, 0])
    model.add("skins", joints=[1, 2], skeleton=1, inverseBindMatrices=model.accessor([identity] * 2))
    animate(model, [({"node": 1, "path": "rotation"}, 4, "LINEAR"), ({"node": 2, "path": "scale"}, 3, "STEP")])
    animate(model, [({"node": 2, "path": "translation"}, 3, "LINEAR"),
                    ({"node": 1, "path": "rotation"}, 4, "CUBICSPLINE")])


def staged(model: Document) -> None:
    copies = {"TRANSLATION": model.accessor(QUAD), "SCALE": 0,
              "ROTATION": model.accessor([(0, 0, 0, 32767)] * 4, "h", normalized=True)}
    show(model, [quad(model)], children=[1, 2], matrix=[2, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 3, 4, 5, 1],
         extensions={"EXT_mesh_gpu_instancing": {"attributes": copies}})
    model.add("cameras", type="perspective", perspective={"yfov": 1, "znear": 0.1, "zfar": 9, "aspectRatio": 2})
    model.add("cameras", type="orthographic", orthographic={"xmag": 1, "ymag": 1, "znear": 0, "zfar": 9})
    for i in range(2):
        model.add("nodes", camera=i, mesh=0, translation=[0, 0, 3],
                  extensions={"KHR_lights_punctual": {"light": i}, "KHR_node_visibility": {"visible": i == 0}})
    model.add("scenes", name="empty")
    lights = [{"type": "spot", "range": 5, "spot": {"innerConeAngle": 0.1, "outerConeAngle": 0.5}},
              {"type": "directional", "color": [1, 1, 0], "intensity": 3}, {"type": "point"}]
    model.json["extensions"] = {"KHR_lights_punctual": {"lights": lights}}
    animate(model, [pointer("/extensions/KHR_lights_punctual/lights/0/color", 3), pointer("/nodes/1/translation", 3)])
    animate(model, [pointer("/cameras/0/perspective/yfov", 1),
                    pointer("/nodes/2/extensions/KHR_node_visibility/visible", 1, "STEP")])


def layered(model: Document) -> None:
    model.texture("t", PNG)
    model.add("materials", emissiveFactor=[1, 1, 1], alphaMode="BLEND", doubleSided=True,
              extensions={f"KHR_materials_{name}": members for name, members in LAYERS.items()})
    show(model, [mapped_quad(model)])
    animate(model, [pointer("/materials/0/extensions/KHR_materials_ior/ior", 1)])


def varied(model: Document) -> None:
    model.add("images", uri="data:image/png;base64," + base64.b64encode(PNG).decode())
    model.add("images", uri="absent%20file.png")
    model.add("textures", source=0, sampler=model.add("samplers", magFilter=9728, minFilter=9987, wrapS=33071))
    model.add("textures", source=1)
    moved = {"index": 0, "extensions": {"KHR_texture_transform": {"offset": [1, 0], "rotation": 1, "texCoord": 0}}}
    model.add("materials", alphaMode="MASK", alphaCutoff=0.3, emissiveTexture={"index": 1},
              occlusionTexture={"index": 0, "strength": 0.5, "texCoord": 1},
              pbrMetallicRoughness={"baseColorTexture": moved, "baseColorFactor": [1, 1, 1, 0.5]})
    model.add("materials", extensions={"KHR_materials_unlit": {}})
    model.add("materials", extensions={"KHR_materials_pbrSpecularGlossiness": {"diffuseTexture": {"index": 0}}})
    mappings = [{"material": 1, "variants": [0]}, {"material": 2, "variants": [1]}]
    show(model, [{**mapped_quad(model), "extensions": {"KHR_materials_variants": {"mappings": mappings}}}])
    model.json["extensions"] = {"KHR_materials_variants": {"variants": [{"name": "a"}, {"name": "b"}]},
                                "KHR_xmp_json_ld": {"packets": [{"dc:title": ["é", 1.0]}]}}
    model.json["asset"]["extensions"] = {"KHR_xmp_json_ld": {"packet": 0}}
    texture = "/materials/0/pbrMetallicRoughness/baseColorTexture"
    animate(model, [pointer(texture + "/extensions/KHR_texture_transform/scale", 2)])


def textured(model: Document) -> None:
    for name in ("grey.jpg", "lossless.webp", "etc1s.ktx2"):
        model.add("images", bufferView=model.view((FIXTURES / name).read_bytes()), mimeType="image/jpeg")
    model.add("textures", source=0, extensions={"EXT_texture_webp": {"source": 1}})
    model.add("textures", source=0, extensions={"KHR_texture_basisu": {"source": 2}})
    model.add("materials", emissiveFactor=[1, 1, 1], emissiveTexture={"index": 0}, occlusionTexture={"index": 1})
    show(model, [mapped_quad(model)])


def meshopt(model: Document) -> None:
    for (name, mode, count, stride), vendor in zip(MESHOPT[1:3], ("KHR", "EXT")):
        model.view((FIXTURES / f"{name}.meshopt").read_bytes())
        view = model.json["bufferViews"][-1]
        packed = {**view, "mode": mode, "count": count, "byteStride": stride, "filter": "NONE"}
        view.update(buffer=1, byteOffset=0, byteLength=count * stride,
                    extensions={f"{vendor}_meshopt_compression": packed})
    model.json["bufferViews"][0]["byteStride"] = 16
    model.add("accessors", bufferView=0, componentType=5123, type="VEC3", count=300)
    model.add("accessors", bufferView=1, componentType=5123, type="SCALAR", count=384)
    model.json["buffers"] = [{"byteLength": 4800, "extensions": {"KHR_meshopt_compression": {"fallback": True}}}]
    show(model, [{"attributes": {"POSITION": 0}, "indices": 1}])


def draco(model: Document) -> None:
    view = model.view((FIXTURES / "edgebreaker.drc").read_bytes())
    model.add("accessors", componentType=5126, type="VEC3", count=25, min=[0, 0, 0], max=[4, 4, 4])
    model.add("accessors", componentType=5121, type="VEC3", count=25, normalized=True)
    model.add("accessors", componentType=5123, type="SCALAR", count=96)
    packed = {"bufferView": view, "attributes": {"POSITION": 0, "COLOR_0": 7}}
    show(model, [{"attributes": {"POSITION": 0, "COLOR_0": 1}, "indices": 2,
                  "extensions": {"KHR_draco_mesh_compression": packed}}])


MODELS: list[Callable[[Document], None]] = [
    modes, quantized, grid, morphed, skinned, staged, layered, varied, textured, meshopt, draco]
